"""The figures, one file per stage. Each function takes tables and returns a figure."""
