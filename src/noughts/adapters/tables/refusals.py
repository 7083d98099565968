"""What is said of a table whose layout is too rare to be built in."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from noughts.adapters.tables.sources import loading_code
from noughts.support.errors import InputError

_WANTED = "boards such as 'XO..X....', each with {square: value} or a square"
_LONGEST, _DEEPEST, _PAIRS, _ITEMS = 240, 4, 3, 9


class OddLayoutError(InputError):
    """The data may well be a table, which a few lines of the user's own would make readable."""


def shown(data: Any, depth: int = 0) -> str:
    """The start of some data as it stands, on one line."""
    if depth > _DEEPEST:
        return "..."
    if isinstance(data, Mapping):
        pairs = islice(data.items(), _PAIRS)
        parts = [f"{shown(key, depth + 1)}: {shown(value, depth + 1)}" for key, value in pairs]
        text = "{" + ", ".join(parts + ["..."] * (len(data) > _PAIRS)) + "}"
    elif isinstance(data, list | tuple):
        most = 2 if data and isinstance(data[0], list | tuple) and len(data[0]) > 3 else _ITEMS
        parts = [shown(item, depth + 1) for item in data[:most]]
        text = "[" + ", ".join(parts + ["..."] * (len(data) > most)) + "]"
    elif isinstance(data, np.ndarray):
        text = f"an array of shape {data.shape}"
    else:
        text = repr(data[:_LONGEST] if isinstance(data, str | bytes) else data).replace("\n", " ")
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."


def way_out(path: Path | None) -> str:
    if path is None:
        return f"Convert it to a map of {_WANTED}."
    loading = loading_code(path)
    runs_code = any(word in loading for word in ("pickle", "joblib"))
    return (
        f"To read another layout, add --reader reader.py:read, and adapt this reader.py to return "
        f"{_WANTED}{' (only if you trust the file, as this loads it)' if runs_code else ''}: "
        f"def read(path): {loading}; return {{board: entry for board, entry in table.items()}}"
    )
