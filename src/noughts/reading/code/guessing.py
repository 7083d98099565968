"""Working out how to call some code, from a few games against a random opponent.

The right form of the board, and of the answer, is the first under which its moves are legal.
"""

import numpy as np

from noughts.game import rules
from noughts.game.board import Board
from noughts.reading.code import candidates
from noughts.reading.code.calls import Calls, LostError
from noughts.reading.code.trials import Guess, Trial
from noughts.reading.options import Reading
from noughts.support.arrays import Boards, Bools
from noughts.support.errors import InputError

_TOLERATED = 0.1  # the share of faults that can be the code's own, and not our wrong guess
_PLAUSIBLE = 0.3  # the share past which an unusual form is given up


def guess(calls: Calls, reading: Reading, seats: tuple[str, ...]) -> Guess:
    tried: list[Trial] = []
    try:
        groups = list(candidates.forms(calls.about, reading, calls.board))
    except InputError as error:
        raise InputError(f"{calls.name}: {error}") from None
    for group in groups:
        rivals = [Trial(calls, form, reading, seats) for form in group]
        try:
            rivals[0].run(is_alone=len(rivals) == 1, worst=_PLAUSIBLE if tried else 0.99)
            if len(rivals) > 1 and rivals[0].is_readable():
                _rank(rivals)
        except LostError:
            if not tried:
                raise
            raise _nearest(tried).error() from None
        tried.append(rivals[0])
        if rivals[0].fault_share() <= _TOLERATED:
            return rivals[0].outcome()
    best = _nearest(tried)
    if reading.forfeits and best.is_readable():
        return best.outcome()
    raise best.error()


def _nearest(tried: list[Trial]) -> Trial:
    """The usual form, unless it is of no use or another is clearly better."""
    usual, best = tried[0], min(tried, key=Trial.fault_share)
    is_better = best.fault_share() < min(_PLAUSIBLE, usual.fault_share() / 2)
    return best if is_better or not usual.is_readable() else usual


def _rank(rivals: list[Trial]) -> None:
    """Put first the form under which it takes its wins and blocks, if that is clearly another."""
    usual, boards = rivals[0], rivals[0].boards()
    forced = forced_moves(usual.board, boards)
    chances = [trial.chances(boards, usual.format) for trial in rivals]
    misses = [float(len(boards) - (found * forced).sum()) for found in chances]
    best = int(np.argmin(misses))
    best = best if 2 * misses[best] + 1 < misses[0] else 0
    doubts = [
        place
        for place in np.argsort(misses, kind="stable").tolist()
        if misses[place] <= 2 * misses[best] and not np.array_equal(chances[place], chances[best])
    ]
    rivals[best].format = usual.format
    rivals[best].rival = rivals[doubts[0]].form if doubts else None
    rivals.insert(0, rivals.pop(best))


def forced_moves(board: Board, boards: Boards) -> Bools:
    """Per board and square: a win at once, or else a block, or else any legal move."""
    legal = rules.legal_squares(board, boards)
    masks = rules.movers_first(*rules.to_masks(boards))
    own, other = (legal & rules.unpack(board, rules.completing(board, each)) for each in masks)
    forced = legal
    for better in [legal & ~own] if board.misere else [other, own]:
        forced = np.where(better.any(axis=1, keepdims=True), better, forced)
    return forced
