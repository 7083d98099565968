"""Working out how to call some code, from a few games against a random opponent.

The right form of the board, and of the answer, is the first under which its moves are legal and
depend on the board, unless it plays clearly better under another.
"""

from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.code import candidates
from noughts.adapters.code.formats import Format
from noughts.adapters.code.probing import probed
from noughts.adapters.code.session import LostError, Session
from noughts.adapters.code.trials import Trial
from noughts.adapters.options import Reading
from noughts.adapters.python.forms import FRAMEWORKS, KAGGLE, Form, mark_value
from noughts.agents.basic import tactics
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.oracle import oracle_of
from noughts.game.size import is_enumerable
from noughts.support.arrays import Boards, Bools
from noughts.support.errors import InputError

_TOLERATED = 0.1  # the share of faults that can be the code's own, and not our wrong guess
_PLAUSIBLE = 0.3  # the share past which an unusual form is given up
_CLUELESS = 0.3  # the share of wins and blocks that code misses if it doesn't see the marks
_ENOUGH, _TO_RANK = 8, 40  # wins and blocks to tell that by, and boards to rank rivals by
_SOLVED_AT_ONCE = 12  # squares


class Guess(NamedTuple):
    form: Form
    format: Format
    example: tuple[Boards, Any]  # a board, and what it answered
    rivals: tuple[Form, ...] = ()  # under which it plays about as well, but differently
    plays_well: bool = False
    needs_whole_games: bool = False


def guess(session: Session, reading: Reading, seats: tuple[str, ...]) -> Guess:
    try:
        groups = list(candidates.forms(session.about, reading, session.board))
    except InputError as error:
        raise InputError(f"{session.name}: {error}") from None
    if not (is_enumerable(session.board) or reading.stateful or session.about.batch):
        if quickly := probed(session, groups, reading, seats):
            return _guess_of(quickly, plays_well=True)
        session.discard_scratch()
    tried: list[tuple[Trial, Guess]] = []
    for place, group in enumerate(groups):
        usual = Trial(session, group[0], reading, seats)
        if tried and tried[0][0].is_blind():  # no move of its has shown that it knows this blank
            usual.seconds = _patience(tried[0][0])
        try:
            usual.run(_TO_RANK if group[1:] else 0, worst=_PLAUSIBLE if tried else 0.99)
            tried.append(_best_of(usual, group[1:], reading))
        except LostError:
            if not tried:
                raise
            if not usual.seconds:
                break
            continue
        best, found = tried[-1]
        if best.fault_share() <= _TOLERATED and not best.is_blind():
            return _more_skilled(best, groups[place + 1 :], reading) or found
        if best.form == KAGGLE and best.is_readable():
            break
    if blind := [found for trial, found in tried if trial.fault_share() <= _TOLERATED]:
        return blind[0]  # it is so under every form, which therefore makes no difference
    if found_in_order := _in_order([trial for trial, _ in tried], reading):
        return found_in_order
    nearest, found = _nearest(tried)
    if reading.forfeits and nearest.is_readable():
        return found
    raise nearest.error()


def _in_order(tried: list[Trial], reading: Reading) -> Guess | None:
    """Code that keeps its own record of the game fails on boards that come in any other order."""
    about = tried[0].session.about
    if reading.stateful or not about.can_fork or about.kind not in ("function", "class"):
        return None
    in_order = reading.model_copy(update={"stateful": True})
    for earlier in [trial for trial in tried if trial.fault_share() < 1][:3]:
        trial = Trial(earlier.session, earlier.form, in_order, earlier.seats)
        trial.seconds = _patience(earlier)
        with suppress(LostError):
            trial.run(0, worst=_TOLERATED)
            if not trial.fault_share():
                return _guess_of(trial)
    return None


def _guess_of(trial: Trial, rivals: tuple[Form, ...] = (), plays_well: bool = False) -> Guess:
    """The example is an early board with both marks, so that it shows how each is written."""
    boards, answers = trial.boards(), list(trial.answers.values())
    moved = trial.chances(boards).sum(axis=1) > 0
    marks = np.count_nonzero(boards, axis=1)
    place = min(range(len(boards)), key=lambda n: (not moved[n], abs(marks[n] - 3), marks[n]))
    example, in_order = (boards[place], answers[place]), trial.reading.stateful
    return Guess(trial.form, trial.format, example, rivals, plays_well, in_order)


def _patience(usual: Trial) -> float:
    """Given a form that it doesn't know, code may search for a free square for ever."""
    return 1 + 5 * usual.slowest


def _best_of(usual: Trial, others: list[Form], reading: Reading) -> tuple[Trial, Guess]:
    """Of some rivals, the first, unless it makes clearly fewer bad moves under another."""
    board = usual.board
    may_be_upside_down = board.gravity and usual.fault_share() < 1
    if not others or not (usual.is_readable() or may_be_upside_down):
        return usual, _guess_of(usual)
    boards = usual.boards()
    trials, chances = [usual], [usual.chances(boards)]
    for form in others:
        trial = _like(usual, form, reading)
        with suppress(LostError):
            if not usual.is_readable():
                trial.fit(boards)
            chances.append(trial.chances(boards))
            trials.append(trial)
    # Per trial and board: the chance that it gives up value, and that it misses a win or a block.
    errs, overlooks = (
        1 - (np.array(chances) * right(board, boards)).sum(axis=2)
        for right in (_right_moves, forced_moves)
    )
    misses = (errs + overlooks).sum(axis=1) / 2
    misses[~_in_the_right_order(trials)] = np.inf
    first, best = int(np.argmax(misses < np.inf)), int(np.argmin(misses))
    best = best if 2 * misses[best] + 1 < misses[first] else first
    # A rival must fit in each seat, since a bug in one would excuse anything in the other.
    by_seat = errs @ (rules.turns(boards)[:, None] == [1, -1])
    fits = (by_seat <= 2 * by_seat[best] + 1e-9).all(axis=1) & (misses <= 2 * misses[best] + 1e-9)
    rivals = tuple(
        trials[place].form
        for place in np.argsort(misses, kind="stable").tolist()
        if fits[place] and not np.array_equal(chances[place], chances[best])
    )
    return trials[best], _guess_of(trials[best], rivals[:3], plays_well=by_seat[fits].min() < 1)


def _like(usual: Trial, form: Form, reading: Reading) -> Trial:
    trial = Trial(usual.session, form, reading, usual.seats)
    trial.format, trial.seconds = usual.format._replace(rows_from=form.rows_from), _patience(usual)
    trial.earlier = usual.earlier
    return trial


def _in_the_right_order(trials: list[Trial]) -> Bools:
    """Per trial. Code that reads its rows upside down finds no move once the bottom row is full."""
    board, orders = trials[0].board, np.array([trial.form.rows_from for trial in trials])
    if len(set(orders)) == 1:
        return np.ones(len(trials), dtype=np.bool_)
    bottom = range(board.squares - board.columns + 1, board.squares + 1)
    probes = rules.positions_of(board, [*bottom, bottom[0] - board.columns])[-2:]
    is_its_turn = np.isin(rules.turns(probes), [SEATS[seat] for seat in trials[0].seats])
    probes = probes[is_its_turn & rules.legal_squares(board, probes).any(axis=1)]
    faults = np.full(len(trials), np.inf)
    for place, trial in enumerate(trials):
        with suppress(LostError):
            trial.seconds = _patience(trials[0])
            trial.chances(probes)
            faults[place] = trial.fault_share()
    fewest = {order: faults[orders == order].min() for order in orders}
    return np.array([fewest[order] <= 2 * faults.min() for order in orders])


def _more_skilled(usual: Trial, groups: list[list[Form]], reading: Reading) -> Guess | None:
    """Code may tell the blanks and none of the marks, or look a board up and never find it."""
    board, boards = usual.board, usual.boards()
    forced = forced_moves(board, boards)
    matters = (forced != rules.legal_squares(board, boards)).any(axis=1)
    boards, forced = boards[matters], forced[matters]

    def missed(trial: Trial) -> float:
        return float(len(boards) - (trial.chances(boards) * forced).sum())

    is_settled = usual.form.receives in FRAMEWORKS or reading.stateful
    if is_settled or len(boards) < _ENOUGH or (misses := missed(usual)) < _CLUELESS * len(boards):
        return None
    knows_the_blank = "moves" not in usual.session.about.roles and not usual.format.rates
    best, fewest = None, (misses - 1) / 3
    for form in chain(*groups):
        blanks = {mark_value(one.marks[2]) or None for one in (form, usual.form)}
        if fewest > 0 and (len(blanks) == 1 or not knows_the_blank):
            trial = _like(usual, form, reading)
            with suppress(LostError):
                trial.fit(boards)
                if not trial.fault_share() and (misses := missed(trial)) < fewest:
                    best, fewest = _guess_of(trial), misses
    return best


def _nearest(tried: list[tuple[Trial, Guess]]) -> tuple[Trial, Guess]:
    """The usual form, unless it is of no use or another is clearly better."""
    usual, best = tried[0], min(tried, key=lambda pair: pair[0].fault_share())
    is_better = best[0].fault_share() < min(_PLAUSIBLE, usual[0].fault_share() / 2)
    return best if is_better or not usual[0].is_readable() else usual


def _right_moves(board: Board, boards: Boards) -> Bools:
    if board.squares > _SOLVED_AT_ONCE:
        return forced_moves(board, boards)
    oracle = oracle_of(board)
    return np.asarray(oracle.keeps_value(boards, oracle.values(boards)) == 1)


def forced_moves(board: Board, boards: Boards) -> Bools:
    """Per board and square: a win at once, or else a block, or else any legal move."""
    forced = legal = rules.legal_squares(board, boards)
    for liked in reversed(tactics(board, *rules.to_masks(boards))):
        better = legal & rules.unpack(board, liked)
        forced = np.where(better.any(axis=1, keepdims=True), better, forced)
    return forced
