"""A short cut to the form that slow code wants, where trial games would take hundreds of calls.

Each probe is a board on which the mover has one win at once, and so has the opponent, elsewhere.
Code that takes those wins has shown that it reads the marks, the rows and the turn as we give them.
"""

from collections.abc import Iterable
from itertools import zip_longest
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

_PROBES, _MISSES_ALLOWED = 8, 1  # a search may prefer a slower win
_MOST_MISSES = 30  # under all forms, after which it seems to take no wins at all
_PATIENCE = 10.0  # seconds an answer, under any form but the first


def probed(
    session: Session, groups: Iterable[list[Form]], reading: Reading, seats: tuple[str, ...]
) -> Trial | None:
    """The first form under which it takes the wins, if there is one and the code is slow."""
    boards, wins = _probes(session.board, seats)
    missed = 0
    for place, group in enumerate(groups if len(boards) == _PROBES else []):
        for form in group:
            trial, began = Trial(session, form, reading, seats), monotonic()
            trial.seconds = _PATIENCE if place else 0
            try:
                misses = _misses(trial, boards, wins)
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


def _misses(trial: Trial, boards: Boards, wins: Bools) -> int | None:
    """It stops at one too many, and sets the trial's format. None if the code fails at once."""
    for asked in range(1, len(boards) + 1):
        trial.chances(boards[:asked])
        if isinstance(next(iter(trial.answers.values())), Failed):
            return None
        found = []
        for trial.format in trial.formats:  # noqa: B020
            taken = (trial.chances(boards[:asked]) * wins[:asked]).sum(axis=1)
            found.append(int((taken < 0.99).sum()))
        trial.format = trial.formats[int(np.argmin(found))]
        if min(found) > _MISSES_ALLOWED:
            break
    return min(found)


def _probes(board: Board, seats: tuple[str, ...]) -> tuple[Boards, Bools]:
    """Early boards of each seat in turn, and their winning squares, which all differ in a seat."""
    boards = sample_positions(board, np.zeros(0 if board.misere else 3000), stream(0, "probes"))
    boards = boards[np.argsort(np.count_nonzero(boards, axis=1), kind="stable")]
    x, o = rules.to_masks(boards)
    legal = rules.legal(board, x, o)
    wins, threats = (rules.completing(board, marks) & legal for marks in rules.movers_first(x, o))
    is_telling = (np.bitwise_count(wins) == 1) & (threats != 0) & (threats & wins == 0)
    by_seat = []
    for seat in seats:
        rows = np.flatnonzero(is_telling & (rules.turns(boards) == SEATS[seat]))
        by_seat.append(rows[np.sort(np.unique(wins[rows], return_index=True)[1])].tolist())
    chosen = [row for rows in zip_longest(*by_seat) for row in rows if row is not None][:_PROBES]
    return boards[chosen], rules.unpack(board, wins[chosen])
