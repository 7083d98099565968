"""Other people's agents, from what a user types to the agent that is judged."""
