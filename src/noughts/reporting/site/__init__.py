"""The web page: one file that holds its own styles, scripts and data."""
