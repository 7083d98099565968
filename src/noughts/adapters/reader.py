"""From data, in a file or in memory, to the reader for its kind."""

from pathlib import Path
from typing import Any

from noughts.adapters.openspiel import is_policy, policy_agent
from noughts.adapters.options import Reading, check_options
from noughts.adapters.tables.agent import table_agent
from noughts.agents.agent import Agent
from noughts.game.graph import Graph

_FOR_TABLES = set(Reading.model_fields) - {"receives", "planes", "batch", "stateful", "reader"}


def read_object(
    name: str, source: Any, graph: Graph, reading: Reading, path: Path | None = None
) -> Agent:
    """A table or an OpenSpiel policy. `path` is the file that it came from."""
    if is_policy(source):
        check_options(name, reading, {"seat"})
        return policy_agent(name, source, graph, reading)
    check_options(name, reading, _FOR_TABLES)
    return table_agent(name, source, graph, reading, path)
