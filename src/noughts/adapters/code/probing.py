"""A short cut to the form that slow code wants, where trial games would take hundreds of calls.

Each probe is a board with one right move: a block, or a win where the opponent threatens one too.
Code that finds both kinds reads both sides' marks, the rows and the turn as we give them.
"""

from collections.abc import Iterable
from itertools import product
from time import monotonic

import numpy as np

from noughts.adapters.code.session import LostError, Session
from noughts.adapters.code.trials import Trial
from noughts.adapters.options import Reading
from noughts.adapters.python.forms import Form
from noughts.adapters.python.replies import Failed
from noughts.agents.pacing import SLOW_SECONDS
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.sampling import sample_positions
from noughts.randomness import stream
from noughts.support.arrays import Boards, Bools

_PROBES, _MISSES_ALLOWED = 12, 1  # a search may prefer a slower win, or despair
_MOST_MISSES = 120  # under all forms, after which it seems to find none at all
_PATIENCE = 10.0  # seconds an answer, under any form but the first


def probed(
    session: Session, groups: Iterable[list[Form]], reading: Reading, seats: tuple[str, ...]
) -> Trial | None:
    """The first form under which it finds those moves, if there is one and the code is slow."""
    boards, right = _probes(session.board, seats)
    missed = 0
    for place, group in enumerate(groups if len(boards) == _PROBES else []):
        for form in group:
            trial, began = Trial(session, form, reading, seats), monotonic()
            trial.seconds = _PATIENCE if place else 0
            try:
                misses = _misses(trial, boards, right)
            except LostError:
                if not place:
                    raise
                return None
            if misses is None:  # code that can't take one form of a group takes none
                break
            if misses <= _MISSES_ALLOWED:
                return trial if monotonic() - began > SLOW_SECONDS * _PROBES else None
            if (missed := missed + misses) > _MOST_MISSES:
                return None
    return None


def _misses(trial: Trial, boards: Boards, right: Bools) -> int | None:
    """It stops at one too many, and sets the trial's format. None if the code fails at once."""
    for asked in range(1, len(boards) + 1):
        trial.chances(boards[:asked])
        if isinstance(next(iter(trial.answers.values())), Failed):
            return None
        found = []
        for trial.format in trial.formats:  # noqa: B020
            taken = (trial.chances(boards[:asked]) * right[:asked]).sum(axis=1)
            found.append(int((taken < 0.99).sum()))
        trial.format = trial.formats[int(np.argmin(found))]
        if min(found) > _MISSES_ALLOWED:
            break
    return min(found)


def _probes(board: Board, seats: tuple[str, ...]) -> tuple[Boards, Bools]:
    """Early boards of each kind and seat in turn, and their right squares, which vary."""
    boards = sample_positions(board, np.zeros(0 if board.misere else 3000), stream(0, "probes"))
    boards = boards[np.argsort(np.count_nonzero(boards, axis=1), kind="stable")]
    x, o = rules.to_masks(boards)
    legal = rules.legal(board, x, o)
    wins, lines = (rules.completing(board, marks) for marks in rules.movers_first(x, o))
    wins, threats = wins & legal, lines & legal
    is_saved = lines & rules.open_squares(board, x | o | threats) == 0
    is_block = (wins == 0) & (np.bitwise_count(threats) == 1) & is_saved
    is_win = (np.bitwise_count(wins) == 1) & (threats != 0) & (threats & wins == 0)
    right, by_kind = np.where(is_win, wins, threats), []
    for is_kind, seat in product((is_block, is_win), seats):
        rows = np.flatnonzero(is_kind & (rules.turns(boards) == SEATS[seat]))
        by_kind.append(rows[np.sort(np.unique(right[rows], return_index=True)[1])].tolist())
    chosen = [row for rows in zip(*by_kind, strict=False) for row in rows][:_PROBES]
    return boards[chosen], rules.unpack(board, right[chosen])
