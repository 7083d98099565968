"""How large a table may be, and what is said of one that is refused.

A small file can claim any size, so sizes are checked before use.
"""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from noughts.core.graph import Graph
from noughts.support.errors import InputError

FILE_MB = 256
UNPACKED_MB = 64  # for gzip and the like, which tell their size only by being unpacked
ITEMS = 4_000_000
_ITEMS_PER_MOVE = 50

_LONGEST, _DEEPEST, _PAIRS, _CELLS = 240, 4, 3, 9  # how much of the data a message shows


def most_items(graph: Graph) -> int:
    """Return how many numbers, strings and containers a table for this game may be made of."""
    return max(ITEMS, _ITEMS_PER_MOVE * len(graph.child))


def check_items(items: int, most: int) -> None:
    if items > most:
        raise InputError(
            f"holds over the limit of {most:,} items. Save the table alone, without any logs, "
            "or add --board if it is for a larger board."
        )


def check_bytes(size: int, limit_mb: int = FILE_MB) -> None:
    if size > limit_mb << 20:
        raise InputError(f"comes to over the limit of {limit_mb} MB. Is it the right file?")


class OddLayoutError(InputError):
    """The data may well be a table, which a few lines of the user's own would make readable."""


def shown(data: Any, depth: int = 0) -> str:
    """Return the start of some data as it stands, on one line."""
    if depth > _DEEPEST:
        return "..."
    if isinstance(data, Mapping):
        pairs = islice(data.items(), _PAIRS)
        parts = [f"{shown(key, depth + 1)}: {shown(value, depth + 1)}" for key, value in pairs]
        text = "{" + ", ".join(parts + ["..."] * (len(data) > _PAIRS)) + "}"
    elif isinstance(data, list | tuple):
        most = 2 if data and isinstance(data[0], list | tuple) and len(data[0]) > 3 else _CELLS
        parts = [shown(item, depth + 1) for item in data[:most]]
        text = "[" + ", ".join(parts + ["..."] * (len(data) > most)) + "]"
    elif isinstance(data, np.ndarray):
        text = f"an array of shape {data.shape}"
    else:
        text = repr(data[:_LONGEST] if isinstance(data, str | bytes) else data).replace("\n", " ")
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
