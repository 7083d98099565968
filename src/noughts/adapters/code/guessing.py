"""Working out how to call some code, from a few games against a random opponent.

The right form of the board, and of the answer, is the first under which its moves are legal,
unless it has learned to play and shows that only under another.
"""

from itertools import chain

import numpy as np

from noughts.adapters.code import candidates
from noughts.adapters.code.calls import Calls, LostError
from noughts.adapters.code.trials import Guess, Trial
from noughts.adapters.options import Reading
from noughts.adapters.python.forms import Form
from noughts.game import rules
from noughts.game.board import Board
from noughts.support.arrays import Boards, Bools
from noughts.support.errors import InputError

_TOLERATED = 0.1  # the share of faults that can be the code's own, and not our wrong guess
_PLAUSIBLE = 0.3  # the share past which an unusual form is given up
_CLUELESS = 0.3  # the share of wins and blocks that code misses if it knows none of the boards
_ENOUGH = 8  # wins and blocks to tell that by


def guess(calls: Calls, reading: Reading, seats: tuple[str, ...]) -> Guess:
    tried: list[Trial] = []
    try:
        groups = list(candidates.forms(calls.about, reading, calls.board))
    except InputError as error:
        raise InputError(f"{calls.name}: {error}") from None
    for place, group in enumerate(groups):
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
            return _most_skilled(rivals[0], groups[place + 1 :], reading).outcome()
    best = _nearest(tried)
    if reading.forfeits and best.is_readable():
        return best.outcome()
    raise best.error()


def _most_skilled(usual: Trial, groups: list[list[Form]], reading: Reading) -> Trial:
    """Code that looks boards up plays legally, but blindly, if they aren't written as its keys."""
    about, boards = usual.calls.about, usual.boards()
    is_told_moves = "moves" in about["roles"]
    if not (is_told_moves or about.get("learned")) or reading.stateful:
        return usual
    forced = forced_moves(usual.board, boards)
    matters = (forced != rules.legal_squares(usual.board, boards)).any(axis=1)
    boards, forced = boards[matters], forced[matters]

    def missed(trial: Trial) -> float:
        return float(len(boards) - (trial.chances(boards, trial.format) * forced).sum())

    if len(boards) < _ENOUGH or (misses := missed(usual)) < _CLUELESS * len(boards):
        return usual
    best, fewest = usual, (misses - 1) / 3
    for form in chain(*groups):
        # Given a blank that it doesn't know, code may search for a free square for ever.
        if fewest > 0 and (is_told_moves or form.marks[2] == usual.form.marks[2]):
            trial = Trial(usual.calls, form, reading, usual.seats)
            trial.fit(boards)
            if not trial.fault_share() and (misses := missed(trial)) < fewest:
                best, fewest = trial, misses
    return best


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
