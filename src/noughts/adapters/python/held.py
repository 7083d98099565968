"""A script's global board, which its own game passes to the bot and which helpers may read."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.python.forms import Size

_NAMED_AS_THE_BOARD = re.compile(r"(the|game|main)?_?([bB]oard|[gG]rid)")


class Held(NamedTuple):
    name: str
    receives: str  # its shape, as `--receives` names it
    blank: Any


def shared_board(function: Any, read: Collection[str], size: Size) -> Held | None:
    """Return the global board among those that a function and its helpers `read`, if any."""
    space = getattr(function, "__globals__", {})
    names = [name for name in space if name in read and _NAMED_AS_THE_BOARD.fullmatch(name)]
    return next(filter(None, (_as_board(name, space[name], size) for name in names)), None)


def _as_board(name: str, value: Any, size: Size) -> Held | None:
    """None unless the value has a cell for each square."""
    squares, is_array = size.rows * size.columns, isinstance(value, np.ndarray)
    value = value.tolist() if is_array and value.size == squares else value
    if type(value) not in (list, dict) or not 0 < len(value) <= squares + 1:
        return None
    cells = list(value.values() if isinstance(value, dict) else value)
    shape = "dict" if isinstance(value, dict) else "padded" if len(cells) > squares else "list"
    if all(isinstance(row, list) and len(row) == size.columns for row in cells):
        shape, cells = "rows", [cell for row in cells for cell in row]
    are_marks = all(isinstance(cell, str | int | float | None) for cell in cells)
    if len(cells) - squares not in (0, 1) or not are_marks:
        return None
    shape = {"rows": "grid", "list": "array"}[shape] if is_array else shape
    return Held(name, shape, max(cells, key=cells.count))


@contextmanager
def showing(function: Any, name: str, board: Any) -> Iterator[None]:
    """Put this board in a function's global variable for a while."""
    space = function.__globals__
    before, space[name] = space[name], board
    try:
        yield
    finally:
        space[name] = before
