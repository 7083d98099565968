"""The child process in which a user's code runs, and the loader of that code."""
