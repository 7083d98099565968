"""The one type of agent, the walk that asks it, and the built-in players."""
