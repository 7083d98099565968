"""The function behind each rule. Each reads files, calls the library, and writes to the cache."""
