"""Boards drawn in text."""

from collections.abc import Sequence
from itertools import zip_longest

from noughts.game.board import Board
from noughts.judging.verdict import FatalMove

_GAP = "   "


def losing_game(line: list[int], fatal: FatalMove | None, board: Board, width: int) -> list[str]:
    """The board after each move. Beside the fatal move is the board with the right ones."""
    marks, drawings = ["."] * board.squares, []
    for ply, square in enumerate(line, start=1):
        mark, before = "OX"[ply % 2], marks.copy()
        marks[square - 1] = mark
        if fatal and ply == fatal.ply:
            drawings.append(_drawing(f"{ply}. fatal", marks, board, {square: f"!{mark}!"}))
            right = dict.fromkeys(fatal.better, " * ")
            drawings.append(_drawing("better: *", before, board, right))
        else:
            drawings.append(
                _drawing(f"{ply}. {mark} {square}", marks, board, {square: f"[{mark}]"})
            )
    across = max(1, width // (len(drawings[0][0]) + len(_GAP)))
    rows = [drawings[start : start + across] for start in range(0, len(drawings), across)]
    return [text for row in rows for text in [*side_by_side(row), ""]]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    return [_GAP.join(parts).rstrip() for parts in zip_longest(*blocks, fillvalue="")]


def _drawing(caption: str, marks: list[str], board: Board, special: dict[int, str]) -> list[str]:
    cells = [special.get(square, f" {mark} ") for square, mark in enumerate(marks, start=1)]
    rows = ["".join(row) for row in board.in_rows(cells)]
    return [text.ljust(max(9, 3 * board.columns)) for text in [caption, *rows]]
