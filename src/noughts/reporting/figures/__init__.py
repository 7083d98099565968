"""The figures, a file for each kind of result. Each function takes tables and returns a figure."""
