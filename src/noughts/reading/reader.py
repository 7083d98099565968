"""From a file, or an object in memory, to the reader for its kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from noughts.game.agent import Agent
from noughts.game.graph import Graph
from noughts.reading.code.functions import function_agent
from noughts.reading.code.openspiel import is_policy, policy_agent
from noughts.reading.code.scripts import imported
from noughts.reading.options import Reading, flag
from noughts.reading.tables.agent import table_agent
from noughts.reading.tables.sources import load
from noughts.support.errors import InputError

_FOR_CODE_ALONE = {"receives", "planes", "batch", "stateful"}
_FOR_TABLES = set(Reading.model_fields) - _FOR_CODE_ALONE
_FOR_FUNCTIONS = set(Reading.model_fields) - {"values_for", "symmetry", "base3"}


def read_file(name: str, path: Path, member: str | None, graph: Graph, reading: Reading) -> Agent:
    """A table file, or the `member` of a Python file."""
    if member is None:
        return read_object(name, load(path, graph), graph, reading, path)
    with imported(path, member) as source:
        return read_object(name, source, graph, reading)


def read_object(
    name: str, source: Any, graph: Graph, reading: Reading, path: Path | None = None
) -> Agent:
    if is_policy(source):
        check_options(name, reading, {"seat"})
        return policy_agent(name, source, graph, reading)
    if callable(source) and not isinstance(source, Mapping):
        check_options(name, reading, _FOR_FUNCTIONS)
        return function_agent(name, source, graph, reading)
    check_options(name, reading, _FOR_TABLES)
    return table_agent(name, source, graph, reading, path)


def check_options(name: str, reading: Reading, meaningful: set[str]) -> None:
    """An option that is silently ignored would look as if it had been obeyed."""
    for option in reading.model_dump(exclude_defaults=True, exclude=meaningful):
        raise InputError(f"{flag(option)} doesn't apply to {name}. Leave it out.")
