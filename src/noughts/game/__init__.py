"""The rules, the graph of all positions, its symmetries and its solution."""
