"""The forms in which code may want a board: text, lists, arrays, planes or Kaggle's objects."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from noughts.support.arrays import Boards

# Blanks that show their square's number, as a board for people to pick from does.
NUMBERED = {"0..": (0, int), "1..": (1, int), "'1'..": (1, str)}


class Game(NamedTuple):
    rows: int
    columns: int
    line: int
    gravity: bool


class Form(NamedTuple):
    """The fields are the reading options of the same names."""

    receives: str = "text"
    marks: tuple[str, ...] = ("X", "O", ".")
    view: str = "absolute"
    planes: tuple[str, ...] = ()

    def options(self) -> str:
        """What a user types to get this form."""
        if self.receives == "kaggle":
            return "--receives kaggle"
        if self.planes:
            return f"--receives {self.receives} --planes {','.join(self.planes)}"
        marks = ",".join(self.marks)
        marks = f'"{marks}"' if " " in marks or "'" in marks else marks
        return f"--receives {self.receives} --marks={marks} --view {self.view}"


class Struct(dict[str, Any]):
    """Kaggle's agents read their arguments by key and by attribute."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@cache
def mark_value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return None if text == "None" else text


def sides(boards: Boards) -> NDArray[np.int8]:
    return np.where(boards.sum(axis=1) == 0, 1, -1).astype(np.int8)


def own_marks(form: Form, side: int) -> tuple[Any, Any]:
    """The mark of the side to move, and the other's."""
    first, second = map(mark_value, form.marks[:2])
    return (first, second) if side == 1 or form.view == "mover" else (second, first)


def cells(boards: Boards, form: Form) -> NDArray[Any]:
    """The boards in the form's own marks, as Python objects."""
    seen = boards * sides(boards)[:, None] if form.view == "mover" else boards
    first, second, blank = map(mark_value, form.marks)
    marked: NDArray[Any] = np.array([blank, first, second], dtype=object)[seen]
    if blank in NUMBERED:
        start, kind = NUMBERED[blank]
        labels = [kind(start + square) for square in range(boards.shape[1])]
        return np.where(boards == 0, np.array(labels, dtype=object), marked)
    return marked


def shaped(boards: Boards, form: Form, game: Game) -> Any:
    """One new object for each board, in a list or along the first axis of an array."""
    if form.planes:
        return _planes(boards, form, game)
    if form == Form():  # the usual case, at a tenth of the cost
        letters = np.frombuffer(b".XO", dtype=np.uint8)[boards].astype(np.uint32)
        return letters.view(f"U{boards.shape[1]}").ravel().tolist()
    marked = cells(boards, form)
    if form.receives in ("rows", "grid"):
        marked = marked.reshape(-1, game.rows, game.columns)
    lists = marked.tolist()
    if form.receives in ("array", "grid"):
        return np.array(lists)
    makers: dict[str, Callable[[list[Any]], Any]] = {
        "text": lambda board: "".join(map(str, board)),
        "tuple": tuple,
        "dict": lambda board: dict(enumerate(board, start=1)),
        "padded": lambda board: [" ", *board],
        "kaggle": _observation,
    }
    return list(map(makers[form.receives], lists)) if form.receives in makers else lists


def legal_moves(boards: Boards, form: Form, game: Game) -> list[list[Any]]:
    """For code that is told its moves, numbered as the form indexes the board."""
    free = (boards[:, : game.columns] if game.gravity else boards) == 0
    moves = [np.flatnonzero(row).tolist() for row in free]
    if form.receives in ("rows", "grid") and not game.gravity:
        return [[divmod(move, game.columns) for move in row] for row in moves]
    start = form.receives in ("dict", "padded")
    return [[move + start for move in row] for row in moves]


def configuration(game: Game) -> Struct:
    limits = {"episodeSteps": 1000, "actTimeout": 2, "timeout": 2, "agentTimeout": 60}
    return Struct(rows=game.rows, columns=game.columns, inarow=game.line, **limits)


def _observation(board: list[int]) -> Struct:
    step = len(board) - board.count(0)
    return Struct(board=board, mark=1 + step % 2, step=step, remainingOverageTime=60)


def _planes(boards: Boards, form: Form, game: Game) -> NDArray[np.float32]:
    side, everywhere = sides(boards)[:, None], np.ones(boards.shape, dtype=np.bool_)
    planes = {
        "X": boards == 1,
        "O": boards == -1,
        "mover": boards == side,
        "opponent": boards == -side,
        "blank": boards == 0,
        "turn": everywhere & (side == 1),
        "ones": everywhere,
        "zeros": ~everywhere,
    }
    grids = [planes[name].reshape(-1, game.rows, game.columns) for name in form.planes]
    return np.stack(grids, axis=-1 if form.receives == "planes-last" else 1).astype(np.float32)
