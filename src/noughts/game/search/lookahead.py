"""A search of limited depth, which rates moves where solving them would take too long."""

import numpy as np

from noughts.compiled import kernel
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.search.bitboards import (
    NONE,
    ONE,
    count,
    empty_squares,
    on_lines,
    playable,
    safe_moves,
    threats,
)
from noughts.game.search.shape import Bits, Shape, shape_of
from noughts.support.arrays import Boards, Floats, Masks, Records

_FRAME = np.dtype(
    [(name, Bits) for name in ("mover", "other", "untried")]
    + [(name, np.float64) for name in ("alpha", "beta")]
)
_STEPS_BETWEEN_PAUSES = 1 << 17  # a pause is when Python hears Ctrl-C


def rate_moves(board: Board, boards: Boards, depth: int) -> Floats:
    """Per board and square: minimax over `depth` plies, of which the move is the first.

    A forced win is 1 or more, and a forced loss -1 or less: the sooner, the further from 0.
    Anything between is a guess from the lines still open. An illegal move is NaN.
    """
    parent, square = np.nonzero(rules.legal_squares(board, boards))
    movers, others = rules.movers_first(*rules.to_masks(rules.after(boards[parent], square)))
    replies = np.zeros(len(parent))
    shape, frames = shape_of(board), np.zeros(board.squares + 1, _FRAME)
    done = height = 0
    while done < len(replies):
        done, height = _advance(
            shape, movers, others, min(depth, board.squares) - 1, replies, frames, done, height
        )
    ratings = np.full(boards.shape, np.nan)
    ratings[parent, square] = -replies
    return ratings


@kernel
def _advance(
    shape: Shape,
    movers: Masks,
    others: Masks,
    depth: int,
    values: Floats,
    frames: Records,
    done: int,
    height: int,
) -> tuple[int, int]:
    """Alpha-beta on each position in turn, for a while. `done` and `height` say where it is."""
    for _ in range(_STEPS_BETWEEN_PAUSES):
        top, new = frames[max(height - 1, 0)], frames[height]
        if height and not (top["untried"] and top["alpha"] < top["beta"]):
            height -= 1
            if height:
                frames[height - 1]["alpha"] = max(frames[height - 1]["alpha"], -top["alpha"])
                continue
            values[done] = top["alpha"]
            done += 1
            if done == len(values):
                break
            continue
        if height:
            move = _most_central(shape, top["untried"])
            top["untried"] ^= move
            new["mover"], new["other"] = top["other"], top["mover"] | move
            new["alpha"], new["beta"] = -top["beta"], -top["alpha"]
        else:
            new["mover"], new["other"] = movers[done], others[done]
            new["alpha"], new["beta"] = -np.inf, np.inf
        new["untried"], value = _glance(shape, new["mover"], new["other"], depth - height)
        new["alpha"] = max(new["alpha"], value)
        height += 1
    return done, height


@kernel
def _glance(shape: Shape, mover: Bits, other: Bits, depth: int) -> tuple[Bits, float]:
    """The moves to search or, if there is no need for any, the value for the mover."""
    empty = empty_squares(shape, mover | other)
    line_worth, haste = -1.0 if shape.misere else 1.0, count(empty)
    if on_lines(shape, other):
        return NONE, -line_worth * (haste + 1)
    if not empty:
        return NONE, 0.0
    if not depth:
        ours, theirs = _prospects(shape, mover, other), _prospects(shape, other, mover)
        return NONE, line_worth * (ours - theirs) / (2 * (ours + theirs) + 1)
    moves = playable(shape, empty)
    if not shape.misere and threats(shape.lines, mover) & moves:
        return NONE, float(haste)
    if not shape.misere and depth > 1:
        moves = safe_moves(shape, empty, threats(shape.lines, other) & empty)
        if not moves:
            return NONE, 1.0 - haste
    return moves, -np.inf


@kernel
def _prospects(shape: Shape, marks: Bits, blockers: Bits) -> int:
    """A side's open lines, each weighted by the cube of its marks."""
    total = 0
    for line in shape.lines:
        total += (not line & blockers) * count(line & marks) ** 3
    return total


@kernel
def _most_central(shape: Shape, moves: Bits) -> Bits:
    for square in shape.centre_first:
        if moves >> square & ONE:
            return Bits(ONE << square)
    return NONE
