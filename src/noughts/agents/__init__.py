"""Fixed players, best responses and other people's agents."""
