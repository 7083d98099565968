"""The jobs that compute: each reads files, calls the library and writes to the cache."""
