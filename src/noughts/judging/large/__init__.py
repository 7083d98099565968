"""Proofs and matches in games that are too large to list."""
