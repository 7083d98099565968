"""Pickles, read as data only. Nothing that a file names is imported or called."""
