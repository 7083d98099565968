"""A few games against a random opponent, to see whether code takes a board in some form."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from noughts.adapters.code import candidates
from noughts.adapters.code.formats import Format, Moves, on_squares, read
from noughts.adapters.code.session import Session
from noughts.adapters.options import Reading
from noughts.adapters.python import wrappers
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.forms import FRAMEWORKS, Form
from noughts.adapters.python.replies import Failed, NotAnInt
from noughts.game import rules
from noughts.support.arrays import Boards, Bools, Floats
from noughts.support.errors import InputError

_GAMES, _GAMES_IN_BATCHES = 16, 128  # for each seat
_PATIENCE = 1.0  # seconds, after which a trial stops as soon as its outcome is clear
_PARTS = {"[0]": 0, "[1]": 1, "[2]": 2, "[:2]": slice(2), "[1:]": slice(1, None)}


class Trial:
    """What the code answers when it gets boards in one form."""

    def __init__(
        self, session: Session, form: Form, reading: Reading, seats: tuple[str, ...]
    ) -> None:
        self.session, self.form, self.seats, self.board = session, form, seats, session.board
        self.reading = reading.model_copy(update={"mask": None})
        self.formats = candidates.formats(session.about, form, reading, self.board)
        self.format = self.formats[0]
        self.answers: dict[bytes, Any] = {}
        self.seconds = 0.0  # for each answer, in place of the time limit, if this is given
        self.slowest = 0.0  # seconds for some boards at once
        self._boards: list[Boards] = []
        self.earlier: dict[bytes, list[Boards]] = {}  # its turns in a game that led to a board

    def boards(self) -> Boards:
        return np.array(self._boards)

    def run(self, least: int, worst: float) -> None:
        """Play by the likeliest format, until the answers so far favour no other.

        Slow code is asked about as few as the `least` boards. It gives up once every format's
        share of faults is over `worst`.
        """
        start, played = time.monotonic(), set()
        for seat in self.seats:
            self._ask(self._openings(seat))
        self.format = self._likeliest()
        while self.format not in played and not self._is_hopeless(worst):
            played.add(self.format)
            for _ in self._turns():
                is_late = time.monotonic() - start > _PATIENCE and len(self.answers) >= least
                if (is_late and self._is_clear()) or self._is_hopeless(worst):
                    break
            self.format = self._likeliest()

    def fit(self, boards: Boards) -> None:
        """Take the format from its answers to these boards alone."""
        self._ask(boards)
        self.format = self._likeliest()

    def chances(self, boards: Boards) -> Floats:
        """Per board and square. What is missing from a row's sum is a fault."""
        moves = read(self._ask(boards), self.format, self.board, boards)
        found = on_squares(self._chances(moves, self.format), self.format, self.board, boards)
        return found * rules.legal_squares(self.board, boards)

    def fault_share(self) -> float:
        return float(self._faults(self.format)[0].mean())

    def is_blind(self) -> bool:
        """Whether its answer is the same for every board."""
        return len(self.answers) > 4 and len(set(map(repr, self.answers.values()))) == 1

    def is_readable(self) -> bool:
        """Whether it mostly names moves, legal or not."""
        named = sum(isinstance(answer, NotAnInt) for answer in self.answers.values())
        return 2 * (len(self._faults(self.format)[1].problems) - named) < len(self.answers)

    def error(self) -> InputError:
        faults, moves = self._faults(self.format)
        marks = np.count_nonzero(self.boards(), axis=1)
        place = min(np.flatnonzero(faults).tolist(), key=marks.__getitem__)
        problem = moves.problems.get(place) or self.format.illegal
        answer = list(self.answers.values())[place]
        return self.session.fault(self._boards[place], self.form, answer, problem, self._wrapper())

    def _wrapper(self) -> str:
        about, answers = self.session.about, list(self.answers.values())
        if about.kind in ("program", "network", "policy") or self.form.receives in FRAMEWORKS:
            return ""
        if all(isinstance(answer, list) and len(answer) in (2, 3) for answer in answers):
            for text, part in _PARTS.items():
                parts = [[*answer, None][part] if part == 2 else answer[part] for answer in answers]
                if any(not self._faults(form, parts)[0].any() for form in self.formats):
                    call = about.called, about.place, self.form, len(about.roles)
                    return wrappers.for_answer(*call, text)
        failed = any(isinstance(answer, Failed) for answer in answers)
        if self.is_readable() and not failed:
            return ""
        may_batch = about.method == "predict" or (about.is_object and not about.method)
        hint = "If it is a network that takes many boards, add --batch. "
        return hint + about.wrapper if may_batch and not about.batch else about.wrapper

    def _openings(self, seat: str) -> Boards:
        empty = np.zeros((1, self.board.squares), dtype=np.int8)
        squares = np.flatnonzero(rules.legal_squares(self.board, empty))
        return empty if seat == "X" else rules.after(empty.repeat(len(squares), axis=0), squares)

    def _turns(self) -> Iterator[None]:
        """Play the games, pausing after each of its turns. After a fault it moves at random."""
        rng = np.random.default_rng(0)
        games = _GAMES_IN_BATCHES if self.session.about.batch else _GAMES
        for seat in self.seats:
            boards = np.resize(self._openings(seat), (games, self.board.squares))
            while len(boards):
                before = boards
                played = self.chances(boards) > 0
                yield
                for liked in (played, False):
                    legal = rules.legal_squares(self.board, boards)
                    squares = (legal * (1 + liked + rng.random(legal.shape))).argmax(axis=1)
                    boards = rules.after(boards, squares)
                    going = rules.legal_squares(self.board, boards).any(axis=1)
                    before, boards = before[going], boards[going]
                for key, earlier, one in zip(_keys(boards), _keys(before), before, strict=True):
                    self.earlier.setdefault(key, [*self.earlier.get(earlier, []), one])

    def _ask(self, boards: Boards) -> list[Any]:
        keys, began = _keys(boards), time.monotonic()
        new = {key: one for key, one in zip(keys, boards, strict=True) if key not in self.answers}
        for side in (1, -1):
            own = {key: one for key, one in new.items() if (one.sum() == 0) == (side == 1)}
            if self.reading.stateful:
                games = ([*self.earlier.get(key, []), one] for key, one in own.items())
                answers = [self._sample(game, afresh=True)[-1] for game in games]
            else:
                answers = self._sample([*own.values()], afresh=False) if own else []
            self.answers.update(zip(own, answers, strict=True))
            self._boards += own.values()
        self.slowest = max(self.slowest, time.monotonic() - began)
        return [self.answers[key] for key in keys]

    def _sample(self, boards: list[Boards], afresh: bool) -> list[Any]:
        if afresh:
            self.session.discard_scratch()
        copy = self.session.scratch()
        ask, method = self.session.ask, Callee.sample
        return ask(copy, method, self.form, np.array(boards), seconds=self.seconds).answers

    def _chances(self, moves: Moves, form: Format) -> Floats:
        try:
            return moves.chances(form, self.reading)
        except InputError as error:
            raise InputError(f"{self.session.name} {error}") from None

    def _faults(self, form: Format, answers: list[Any] | None = None) -> tuple[Bools, Moves]:
        moves = read(answers or list(self.answers.values()), form, self.board, self.boards())
        return moves.faults(self._chances(moves, form)), moves

    def _is_hopeless(self, worst: float) -> bool:
        if self.fault_share() <= worst:
            return False
        return len(self.answers) > 4 and all(
            self._faults(f)[0].mean() > worst for f in self.formats
        )

    def _is_clear(self) -> bool:
        return [f for f in self.formats if not self._faults(f)[0].any()] == [self.format]

    def _likeliest(self) -> Format:
        """A later format must do clearly better, since code has faults of its own."""
        best, fewest = self.formats[0], (np.inf, 0)
        for form in self.formats:
            faults, moves = self._faults(form)
            unreadable = moves.unreadable
            if (2 * faults.sum() < fewest[0]) or (
                faults.sum() <= fewest[0] and unreadable < fewest[1]
            ):
                best, fewest = form, (faults.sum(), unreadable)
            if not fewest[0]:
                break
        return best


def _keys(boards: Boards) -> list[bytes]:
    return [one.tobytes() for one in boards]
