"""Learners that users write, in plain Python, in their own folders."""
