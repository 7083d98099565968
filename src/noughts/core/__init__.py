"""What every game has: its interface, its graph, and the exact values and odds on that."""
