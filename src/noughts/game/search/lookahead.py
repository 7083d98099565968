"""A search of limited depth, which rates moves where solving them would take too long."""

from functools import partial

from noughts.compiled import kernel
from noughts.game.board import Board
from noughts.game.search.alpha_beta import Work, advance, search_moves
from noughts.game.search.bitboards import (
    NONE,
    count,
    empty_squares,
    on_lines,
    playable,
    safe_moves,
    threats,
)
from noughts.game.search.shape import Bits, Shape, shape_of
from noughts.support.arrays import Boards, Floats


def rate_moves(board: Board, boards: Boards, depth: int) -> Floats:
    """As `search_moves` does, with guesses from the lines that are still open."""
    return search_moves(partial(_step, shape_of(board)), board, boards, depth)


@kernel
def _step(shape: Shape, work: Work, done: int, height: int) -> tuple[int, int]:
    return advance(_expand, shape, shape, work, done, height)


@kernel
def _expand(shape: Shape, mover: Bits, other: Bits, depth: int) -> tuple[Bits, int, float]:
    empty = empty_squares(shape, mover | other)
    line_worth, haste = -1.0 if shape.misere else 1.0, count(empty)
    if on_lines(shape, other):
        return NONE, 0, -line_worth * (haste + 1)
    if not empty:
        return NONE, 0, 0.0
    if not depth:
        ours, theirs = _prospects(shape, mover, other), _prospects(shape, other, mover)
        return NONE, 0, line_worth * (ours - theirs) / (2 * (ours + theirs) + 1)
    moves = playable(shape, empty)
    if not shape.misere and threats(shape.lines, mover) & moves:
        return NONE, 0, float(haste)
    if not shape.misere and depth > 1:
        moves = safe_moves(shape, empty, threats(shape.lines, other) & empty)
    return moves, depth - 1, 1.0 - haste


@kernel
def _prospects(shape: Shape, marks: Bits, blockers: Bits) -> int:
    """A side's open lines, each weighted by the cube of its marks."""
    total = 0
    for line in shape.lines:
        total += (not line & blockers) * count(line & marks) ** 3
    return total
