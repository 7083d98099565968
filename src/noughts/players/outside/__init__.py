"""Other people's agents: tables, functions and OpenSpiel policies. See docs/agents.md."""
