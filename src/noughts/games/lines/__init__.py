"""Marks in a line on a board, with bitboards, tactics and a solver."""
