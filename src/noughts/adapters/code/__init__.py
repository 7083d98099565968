"""Code as an agent, from our side of its worker: how to call it, and what its answers prove."""
