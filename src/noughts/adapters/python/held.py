"""A board that code keeps for itself, in a global variable or an attribute."""

import dis
import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.python.forms import Size

_NAMED_AS_THE_BOARD = re.compile(r"(the|game|main)?_?([bB]oard|[gG]rid)")


class Held(NamedTuple):
    name: str
    receives: str  # its shape, as `--receives` names it
    blank: Any
    keys: list[Any]  # of its squares, if it is flat


def held_board(name: str, value: Any, size: Size) -> Held | None:
    """None unless the value has a cell for each square."""
    squares, is_array = size.rows * size.columns, isinstance(value, np.ndarray)
    value = value.tolist() if is_array and value.size == squares else value
    if type(value) not in (list, dict) or not 0 < len(value) <= squares + 1:
        return None
    keys = list(value) if isinstance(value, dict) else [*range(len(value))]
    cells = [value[key] for key in keys]
    shape = "dict" if isinstance(value, dict) else "padded" if len(cells) > squares else "list"
    if all(isinstance(row, list) and len(row) == size.columns for row in cells):
        shape, cells = "rows", [cell for row in cells for cell in row]
    are_marks = all(isinstance(cell, str | int | float | None) for cell in cells)
    if len(cells) - squares not in (0, 1) or not are_marks:
        return None
    shape = {"rows": "grid", "list": "array"}[shape] if is_array else shape
    return Held(name, shape, max(cells, key=cells.count), keys[-squares:])


def shared_board(function: Any, size: Size) -> Held | None:
    """The global board of a script, if this function or its helpers read it and never replace it.

    Its own game passes that very board, so helpers may look at either.
    """
    space = getattr(function, "__globals__", {})
    for name in filter(_NAMED_AS_THE_BOARD.fullmatch, space):
        if (held := held_board(name, space[name], size)) and name in globals_read(function):
            return held
    return None


def globals_read(function: Any) -> set[str]:
    """Those that a function or its helpers read, and never replace."""
    codes = _reached(function) if hasattr(function, "__globals__") else []
    steps = [step for code in codes for step in dis.get_instructions(code)]
    read, replaced = (
        {step.argval for step in steps if step.opname == use}
        for use in ("LOAD_GLOBAL", "STORE_GLOBAL")
    )
    return read - replaced


def words_of(function: Any) -> set[str]:
    """The names in a function and its helpers, and their strings in quotes."""
    codes = _reached(function) if hasattr(function, "__globals__") else []
    texts = (one for code in codes for one in code.co_consts if isinstance(one, str))
    return {*map(repr, texts), *(name for code in codes for name in code.co_names)}


@contextmanager
def showing(function: Any, name: str, board: Any) -> Iterator[None]:
    """Put this board in a function's global variable for a while."""
    space = function.__globals__
    before, space[name] = space[name], board
    try:
        yield
    finally:
        space[name] = before


def _reached(function: Any) -> list[CodeType]:
    """Its code, and that of the functions and methods of its file that it may call."""
    space = function.__globals__
    members = [vars(kind) for kind in space.values() if isinstance(kind, type)]
    codes = [function.__code__]
    for code in codes:
        named = [s[name] for s in (space, *members) for name in code.co_names if name in s]
        named += [inspect.getattr_static(each, "__wrapped__", None) for each in named]
        own = [f.__code__ for f in named if inspect.isfunction(f) and f.__globals__ is space]
        inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        codes += [each for each in dict.fromkeys(own + inner) if each not in codes]
    return codes
