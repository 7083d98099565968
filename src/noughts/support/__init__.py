"""Plumbing that knows nothing of the game: errors, files, digests and wording."""
