"""A losing game as a row of boards, for whatever draws it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from noughts.game.board import Board
from noughts.judging.seats import FatalMove

_LONGEST_IN_FULL, _ENDING = 16, 3  # plies


class Frame(NamedTuple):
    caption: str
    marks: list[str]
    squares: list[int]  # those to point out, counted from 1
    role: Literal["played", "fatal", "better"]


def frames(line: list[int], fatal: FatalMove | None, board: Board) -> Iterator[Frame]:
    """The board after each move. After the fatal move comes the board with the right ones.

    Of a long game there are only those two, and the ending.
    """
    marks, typed = ["."] * board.squares, board.columns_of(line) or line
    for ply, square in enumerate(line, start=1):
        before, marks = marks, marks.copy()
        marks[square - 1] = mark = "OX"[ply % 2]
        if fatal and ply == fatal.ply:
            yield Frame(f"{ply}. fatal", marks, [square], "fatal")
            if fatal.better:
                yield Frame("better: *", before, fatal.better, "better")
        elif len(line) <= _LONGEST_IN_FULL or ply > len(line) - _ENDING:
            yield Frame(f"{ply}. {mark} {typed[ply - 1]}", marks, [square], "played")
    if fatal and fatal.forfeit:
        yield Frame(f"{fatal.ply}. illegal", marks, [fatal.square] if fatal.square else [], "fatal")
        if fatal.better:
            yield Frame("better: *", marks, fatal.better, "better")
