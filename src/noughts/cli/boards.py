"""Boards drawn in text."""

from collections.abc import Sequence
from itertools import zip_longest

from noughts.game.board import Board
from noughts.judging.frames import Frame, frames
from noughts.judging.seats import FatalMove

_GAP = "   "
_POINTED = {"played": "[{}]", "fatal": "!{}!", "better": " * "}


def losing_game(line: list[int], fatal: FatalMove | None, board: Board, width: int) -> list[str]:
    """The board after each move. Beside the fatal move is the board with the right ones."""
    drawings = [_drawing(frame, board) for frame in frames(line, fatal, board)]
    across = max(1, width // (len(drawings[0][0]) + len(_GAP)))
    rows = [drawings[start : start + across] for start in range(0, len(drawings), across)]
    return [text for row in rows for text in [*side_by_side(row), ""]]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    return [_GAP.join(parts).rstrip() for parts in zip_longest(*blocks, fillvalue="")]


def _drawing(frame: Frame, board: Board) -> list[str]:
    cells = [
        (_POINTED[frame.role] if square in frame.squares else " {} ").format(mark)
        for square, mark in enumerate(frame.marks, start=1)
    ]
    rows = ["".join(row) for row in board.in_rows(cells)]
    return [
        text.ljust(max(9, 3 * board.columns, len(frame.caption))) for text in [frame.caption, *rows]
    ]
