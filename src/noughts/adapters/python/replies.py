"""Whatever code returns, as plain data of a bounded size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from noughts.adapters.python import forms
from noughts.adapters.python.draws import Uniform
from noughts.adapters.python.forms import Form
from noughts.support.arrays import Boards
from noughts.worker.failures import AgentError

MOST_ITEMS = 256
_DEEPEST, _LONGEST_TEXT = 4, 4096


@dataclass(frozen=True)
class Failed:
    """In place of an answer: the code raised an exception."""

    what: str
    pickled: bytes = field(default=b"", repr=False, compare=False)  # that exception
    progress: tuple[int, ...] = field(
        default=(), repr=False, compare=False
    )  # calls deep, and lines


@dataclass(frozen=True)
class Placed:
    """The code marked this square, and didn't name it."""

    square: int


@dataclass(frozen=True)
class Chosen:
    """The answer in a user's own game, as actions. It has none if any of its moves is illegal."""

    actions: tuple[int, ...]
    shown: str = field(compare=False)

    def __repr__(self) -> str:
        return f"{self.actions}" if self.actions else self.shown


@dataclass(frozen=True)
class NotAnInt:
    """An answer that Kaggle would take for a forfeit."""

    shown: str

    def __repr__(self) -> str:
        return self.shown


def as_data(answer: Any, depth: int = 0) -> Any:
    """The answer in Python's own types, within limits: it might be an endless generator."""
    if answer is None or type(answer) is float:
        return answer
    if type(answer) is list and len(answer) <= MOST_ITEMS and set(map(type, answer)) == {float}:
        return answer.copy()
    if isinstance(answer, int):
        return int(answer) if abs(answer) < 2**63 else float("inf")
    if isinstance(answer, str):
        return str(answer[:_LONGEST_TEXT])
    if isinstance(answer, Uniform):
        return float(answer)
    if depth > _DEEPEST or math.prod(getattr(answer, "shape", ())) > MOST_ITEMS:
        raise AgentError("returned something far too large for a move")
    if hasattr(answer, "items"):
        return {str(as_data(k, depth + 1)): as_data(v, depth + 1) for k, v in _few(answer.items())}
    if hasattr(answer, "tolist") or hasattr(answer, "__array__"):
        array = answer if hasattr(answer, "tolist") else np.asarray(answer)
        return as_data(array.tolist(), depth + 1)
    if isinstance(answer, Iterable):
        return [as_data(item, depth + 1) for item in _few(answer)]
    return float(answer) if hasattr(answer, "__float__") else repr(answer)[:_LONGEST_TEXT]


def _few(items: Iterable[Any]) -> list[Any]:
    few = list(islice(items, MOST_ITEMS + 1))
    if len(few) > MOST_ITEMS:
        raise AgentError(f"returned more than {MOST_ITEMS} items")
    return few


def placed(board: Boards, after: Any, form: Form) -> Placed | None:
    """The move of code that marks the board it was given, or that returns the next board."""
    if not isinstance(after, list | str | dict) or form.planes or form.receives in forms.FRAMEWORKS:
        return None
    marks = list(after.values() if isinstance(after, dict) else after)
    marks = [cell for row in marks for cell in (row if isinstance(row, list) else [row])]
    marks = marks[form.receives == "padded" :]
    pair = forms.own_marks(form, 1)
    if len(marks) != board.size or sum(map(marks.count, pair)) != np.count_nonzero(board) + 1:
        return None
    before = forms.cells(board, form)[0]
    new = [square for square, mark in enumerate(marks) if mark != before[square]]
    is_move = len(new) == 1 and marks[new[0]] in pair
    return Placed(new[0]) if is_move else None
