"""A user's own game, given as a class with five methods, and OpenSpiel's games."""
