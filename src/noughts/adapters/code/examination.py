"""Cross-examining a proof from outside, with no idea of how the code might vary.

Nothing inside a worker can see the order of a set, or what a memo does to an answer. So the code is
asked again in other processes, and made to play on. An answer that the proof didn't cover overrules
the proof.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import copy_context
from functools import cache, partial
from itertools import cycle, islice, pairwise
from time import monotonic
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noughts.adapters.code import notes
from noughts.adapters.code.interpreter import Interpreter
from noughts.adapters.code.session import Copy, History, Session
from noughts.adapters.code.survey import Survey
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.forms import Form
from noughts.agents.agent import Doubt, TableAgent
from noughts.agents.walk import Answer
from noughts.core.game import SEATS, Line
from noughts.core.policy import ROUNDING
from noughts.support.arrays import Boards, Bools, Floats, Ints
from noughts.support.errors import InputError

HASH_SEEDS = range(1, 9)
_LONG_RUNS, _GAMES, _FEW_GAMES = 3, 200, 10  # the other runs only meet an empty memo elsewhere
_SECONDS_A_RUN = 5.0  # after which slow code plays no further game
_RETRIED = 2  # games, in place of each of which every game is tried

Play: TypeAlias = Callable[[Copy, int], Iterator[Any]]  # yields the games of a run


class Finding(NamedTuple):
    doubt: Doubt
    seats: tuple[str, ...]
    table: TableAgent | None = None  # of how it plays there
    condition: str = ""  # a caveat, for a loss by that table


class Outcome(NamedTuple):
    seat: str
    line: Line
    is_covered: bool
    is_lost: bool


class Examination(NamedTuple):
    interpreter: Interpreter
    seats: tuple[str, ...]
    covered: Answer  # every move of the proof
    boards: Boards  # of the proof, which may be asked in any order
    tabulate: Callable[[Session, tuple[str, ...]], TableAgent] | None  # if the game can be listed

    def in_other_processes(self, seats: tuple[str, ...]) -> Iterator[Finding]:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            try:
                ask = self._in_another_process
                waiting = [pool.submit(copy_context().run, ask, n, seats) for n in HASH_SEEDS]
                yield from (finding for one in waiting if (finding := one.result()))
            finally:
                pool.shutdown(cancel_futures=True)

    def _in_another_process(self, seed: int, seats: tuple[str, ...]) -> Finding | None:
        table = None
        try:
            with closing(self.interpreter.session.reopened(seed)) as session:
                if self.tabulate:
                    table = self.tabulate(session, seats)
                    boards = table.graph.boards(np.flatnonzero(table.known))
                    chances = table.answer(boards)
                else:
                    boards, chances = self.boards, self._answers(session, self.boards)
        except InputError as error:
            return Finding(notes.fails_when(f"with PYTHONHASHSEED={seed}", error), seats)
        turns = self.interpreter.session.game.turns(boards[self.uncovered(boards, chances)])
        if varying := tuple(seat for seat in seats if SEATS[seat] in turns):
            return Finding(
                notes.by_process(seed, self.interpreter.session),
                varying,
                table,
                notes.only_with(seed),
            )
        return None

    def _answers(self, session: Session, boards: Boards) -> Floats:
        chances, interpreter = (
            np.zeros((len(boards), session.game.actions)),
            self.interpreter.within(session),
        )
        for side in SEATS.values():
            if (own := session.game.turns(boards) == side).any():
                with closing(Survey(interpreter, side, is_strict=False, repeats=False)) as survey:
                    chances[own] = survey.respond(boards[own]).chances
        return chances

    def uncovered(self, boards: Boards, chances: Floats) -> Bools:
        """Return per board whether a move is new. A forfeit that names no square is a move too."""
        covered = self.covered(boards)
        forfeits = (chances.sum(axis=1) < 1 - ROUNDING) & (covered.sum(axis=1) > 1 - ROUNDING)
        return np.asarray(((chances > 0) & (covered == 0)).any(axis=1) | forfeits)

    def with_another_caller(self) -> Iterator[Finding]:
        """We pass a new board each time, with literal marks. Its author's loop may do neither."""
        form = self.interpreter.form
        strays = partial(self._strays, form)
        if form.receives == "text":  # code that takes text often takes a list, which can change
            as_list = partial(self._strays, form._replace(receives="list"))
            strays = strays if as_list(by_a_loop=False) else as_list
        if strays(by_a_loop=True):
            yield Finding(notes.BY_CALLER, self.seats)

    def _strays(self, form: Form, by_a_loop: bool) -> bool:
        usual, session = self.interpreter, self.interpreter.session
        interpreter = Interpreter(session, form, usual.format, usual.reading)
        runs = _Runs(self._replace(interpreter=interpreter))
        with suppress(InputError), closing(session.start(seed=0)) as copy:
            if by_a_loop:
                copy.ask(Callee.call_as_a_loop)
            runs.ask(copy, self.boards)
            if not len(self.boards):
                runs.play(copy, 0, runs.games)
            return runs.has_strayed
        return True

    def playing_on(self) -> Iterator[Finding]:
        """Let several processes each play many games, each from another first position."""
        runs, session, played = _Runs(self), self.interpreter.session, []
        try:
            is_quick = len(self.boards) > 0 and "lasting" not in session.changes
            if is_quick and all(runs.holds(run) for run in range(runs.count)):
                return
            played = [runs.examined(run, runs.games) for run in range(runs.count)]
        except InputError as error:
            yield Finding(notes.fails_when("over many games", error), self.seats)
        if runs.has_strayed:
            yield Finding(notes.by_earlier_games(session), self.seats)
        for seat in self.seats if self.tabulate else ():
            for earlier, run in _suspects(played, seat):
                with suppress(InputError), closing(runs.start(run)) as copy:
                    games = [game[:2] for game in islice(runs.games(copy, run), earlier)]
                    copy.ask(Callee.new_game)
                    table = self.tabulate and self.tabulate(session.after(copy), (seat,))
                    doubt = notes.by_earlier_games(session)
                    yield Finding(doubt, (seat,), table, notes.only_after(session.game, games))


def _suspects(played: list[list[Outcome]], seat: str) -> list[tuple[int, int]]:
    """Return the first games that strayed from the proof, and that were lost, each with its run."""
    strays = sorted(
        (number, run)
        for run, games in enumerate(played)
        for number, game in enumerate(games)
        if game.seat == seat and not game.is_covered
    )
    lost = [(number, run) for number, run in strays if played[run][number].is_lost]
    return list(dict.fromkeys([*strays[:_RETRIED], *lost[:_RETRIED]]))


def _games_in(run: int) -> int:
    return _GAMES if run < _LONG_RUNS else _FEW_GAMES


class _Runs:
    """Games against a random opponent, in each seat by turns, and what they leave in its memos."""

    def __init__(self, examination: Examination) -> None:
        self._examination, self._interpreter = examination, examination.interpreter
        self._session, self._game = self._interpreter.session, self._interpreter.session.game
        replies = self._position_after(())[1].tolist()
        self._openings: list[tuple[str, History]] = [
            (seat, opening)
            for seat in examination.seats
            for opening in ([()] if seat == "X" else [(square,) for square in replies])
        ]
        self.count, self.has_strayed = max(len(self._openings), _LONG_RUNS + 2), False
        self._entries: dict[tuple[int, bytes], bytes | None] = {}
        self._position = cache(self._position_after)
        self._rehearsal = cache(self._games_by_the_proof)
        self._moves: dict[tuple[bytes, str], tuple[Ints, bool]] = {}

    def start(self, run: int) -> Copy:
        """A memo may keep a draw. So two runs take the outcomes that chance would seldom give."""
        copy = self._session.start(seed=run)
        if which := {_LONG_RUNS: "first", _LONG_RUNS + 1: "last"}.get(run):
            copy.ask(Callee.draw_extremes, which)
        return copy

    def holds(self, run: int) -> bool:
        """Return whether code that goes by the board keeps to the proof in a run of its games."""
        self.examined(run, self._rehearsed)
        return not self.has_strayed and "lasting" not in self._session.changes

    def play(self, copy: Copy, run: int, play: Play) -> list[Any]:
        games, stop = [], monotonic() + _SECONDS_A_RUN
        for game in islice(play(copy, run), _games_in(run)):
            games.append(game)
            if monotonic() > stop and len(games) > (run == 0):
                break
        return games

    def examined(self, run: int, play: Play) -> list[Any]:
        with closing(self.start(run)) as copy:
            games, size = self.play(copy, run, play), self._compare_memos(copy)
            if run == 0 and not self.has_strayed and "lasting" not in self._session.changes:
                # A memo has nothing to add when the same games come again. A record of them has.
                copy.ask(Callee.reseed, run)
                list(islice(play(copy, run), min(len(games), _FEW_GAMES)))
                if self._compare_memos(copy) > size:
                    self._note_no_memo(copy, next(reversed(self._entries))[0])
                for _ in range(2 if "memo" in self._session.changes else 1):  # to fill, and full
                    self.ask(copy, self._examination.boards)
                self._compare_memos(copy)
        return games

    def _starts(self, run: int) -> Iterator[tuple[str, History]]:
        seats, first = self._examination.seats, self._openings[run % len(self._openings)]
        yield first
        yield from ((seat, ()) for seat in islice(cycle(seats), seats.index(first[0]) + 1, None))

    def _rehearsed(self, copy: Copy, run: int) -> Iterator[None]:
        """Ask many boards at once, from games in which it moves as the proof says that it may."""
        boards, games = self._rehearsal(run)
        for start, stop in pairwise((0, 2, _FEW_GAMES, _GAMES // 5, _GAMES)):
            self.ask(copy, boards[(start <= games) & (games < stop)])
            yield from [None] * (stop - start)

    def _games_by_the_proof(self, run: int) -> tuple[Boards, Ints]:
        """Return the boards that it meets in a run, game by game, and the number of each's game."""
        rng = np.random.default_rng(run)
        seats, openings = zip(*islice(self._starts(run), _games_in(run)), strict=True)
        boards = np.concatenate([self._position(one)[0] for one in openings])
        games, sides, met = np.arange(len(seats)), np.array([SEATS[one] for one in seats]), []
        for _ in range(self._game.most_plies):
            if not len(games):
                break
            liked = legal = self._game.legal(boards)
            if (own := legal.any(axis=1) & (self._game.turns(boards) == sides[games])).any():
                liked = legal.copy()
                liked[own] &= self._examination.covered(boards[own]) > 0
                met.append((boards[own], games[own]))
            squares, goes_on = (liked * (1 + rng.random(legal.shape))).argmax(1), liked.any(axis=1)
            boards, games = self._game.after(boards[goes_on], squares[goes_on]), games[goes_on]
        boards, games = map(np.concatenate, zip(*met, strict=True))
        order = np.argsort(games, kind="stable")
        return boards[order], games[order]

    def ask(self, copy: Copy, boards: Boards) -> None:
        if len(boards):
            reply = self._session.ask(copy, Callee.sample, self._interpreter.form, boards)
            chances = self._interpreter.read(boards, reply.answers)[0]
            self.has_strayed |= bool(self._examination.uncovered(boards, chances).any())

    def games(self, copy: Copy, run: int) -> Iterator[Outcome]:
        """Play real games, a move at a time."""
        rng = np.random.default_rng(run)
        for seat, history in self._starts(run):
            copy.ask(Callee.new_game)
            game = self._play_one(copy, seat, history, rng)
            self.has_strayed |= not game.is_covered
            yield game

    def _play_one(
        self, copy: Copy, seat: str, history: History, rng: np.random.Generator
    ) -> Outcome:
        is_covered, (one, legal, result) = True, self._position(history)
        while len(options := legal) and len(history) < self._game.most_plies:
            if self._game.turns(one)[0] == SEATS[seat]:
                form, ask = self._interpreter.form, self._session.ask
                reply = ask(copy, Callee.sample, form, one, histories=[history])
                self._session.note(reply.changes)
                if (key := (one.tobytes(), repr(reply.answers))) not in self._moves:
                    chances = self._interpreter.read(one, reply.answers)[0]
                    is_new = bool(self._examination.uncovered(one, chances)[0])
                    self._moves[key] = legal[chances[0, legal] > 0], is_new
                options, is_covered = self._moves[key][0], is_covered and not self._moves[key][1]
                if not len(options):
                    result = -SEATS[seat]
                    break
            history += (int(options[rng.integers(len(options))]),)
            one, legal, result = self._position(history)
        return Outcome(seat, [square + 1 for square in history], is_covered, result == -SEATS[seat])

    def _position_after(self, history: History) -> tuple[Boards, Ints, int]:
        one = self._game.start()
        if history:
            one = self._game.after(self._position(history[:-1])[0], np.array(history[-1:]))
        legal = np.flatnonzero(self._game.legal(one))
        return one, legal, 0 if len(legal) else self._game.results(one)[0]

    def _compare_memos(self, copy: Copy) -> int:
        """Check that each key has one value, whichever game stored it. Return their number."""
        entries, changes = copy.ask(Callee.memos)
        self._session.note(changes)
        for key, value in entries.items():
            if value is None or self._entries.setdefault(key, value) != value:
                self._note_no_memo(copy, key[0])
                break
        return len(entries)

    def _note_no_memo(self, copy: Copy, mapping: int) -> None:
        self._session.note({"lasting": copy.ask(Callee.name_of, mapping)})
