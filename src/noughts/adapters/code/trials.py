"""A few games against a random opponent, to see whether code takes a board in some form."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.code import candidates
from noughts.adapters.code.calls import Calls, keys_of
from noughts.adapters.code.formats import Format, Moves, on_squares, read
from noughts.adapters.options import Reading
from noughts.adapters.python import wrappers
from noughts.adapters.python.forms import Form
from noughts.adapters.python.replies import FAILED
from noughts.game import rules
from noughts.support.arrays import Boards, Bools, Floats
from noughts.support.errors import InputError

_GAMES, _GAMES_IN_BATCHES = 16, 128  # for each seat
_PATIENCE = 1.0  # seconds, after which a trial stops as soon as its outcome is clear
_PARTS = {"[0]": 0, "[1]": 1, "[2]": 2, "[:2]": slice(2), "[1:]": slice(1, None)}


class Guess(NamedTuple):
    form: Form
    format: Format
    answers: dict[bytes, Any]  # those that it gave meanwhile, by board
    rival: Form | None = None  # a form under which it plays about as well, but differently


class Trial:
    """What the code answers when it gets boards in one form."""

    def __init__(self, calls: Calls, form: Form, reading: Reading, seats: tuple[str, ...]) -> None:
        self.calls, self.form, self.seats, self.board = calls, form, seats, calls.board
        self.reading = reading.model_copy(update={"mask": None})
        self.formats = candidates.formats(calls.about, reading, self.board)
        self.format = self.formats[0]
        self.rival: Form | None = None
        self.answers: dict[bytes, Any] = {}
        self._boards: list[Boards] = []
        self._earlier: dict[bytes, list[Boards]] = {}  # its turns in a game that led to a board

    def outcome(self) -> Guess:
        return Guess(self.form, self.format, self.answers, self.rival)

    def boards(self) -> Boards:
        return np.array(self._boards)

    def run(self, is_alone: bool, worst: float) -> None:
        """Play by the likeliest format, until the answers so far favour no other.

        It gives up once every format's share of faults is over `worst`.
        """
        start, played = time.monotonic(), set()
        for seat in self.seats:
            self._ask(self._openings(seat))
        self.format = self._likeliest()
        while self.format not in played and not self._is_hopeless(worst):
            played.add(self.format)
            for _ in self._turns():
                if is_alone and time.monotonic() - start > _PATIENCE and self._is_clear():
                    break
                if self._is_hopeless(worst):
                    break
            self.format = self._likeliest()

    def fit(self, boards: Boards) -> None:
        """Take the format from its answers to these boards alone."""
        self._ask(boards)
        self.format = self._likeliest()

    def chances(self, boards: Boards, form: Format) -> Floats:
        moves = read(self._ask(boards), form, self.board, boards)
        found = on_squares(self._chances(moves, form), self.board, boards)
        return found * rules.legal_squares(self.board, boards)

    def fault_share(self) -> float:
        return float(self._faults(self.format)[0].mean())

    def is_readable(self) -> bool:
        """Whether it mostly names moves, legal or not."""
        return 2 * len(self._faults(self.format)[1].problems) < len(self.answers)

    def error(self) -> InputError:
        faults, moves = self._faults(self.format)
        marks = np.count_nonzero(self.boards(), axis=1)
        place = min(np.flatnonzero(faults).tolist(), key=marks.__getitem__)
        problem = moves.problems.get(place) or self.format.illegal
        answer = list(self.answers.values())[place]
        return self.calls.fault(self._boards[place], self.form, answer, problem, self._wrapper())

    def _wrapper(self) -> str:
        about, answers = self.calls.about, list(self.answers.values())
        if about["kind"] in ("program", "network"):
            return ""
        if all(isinstance(answer, list) and len(answer) in (2, 3) for answer in answers):
            for text, part in _PARTS.items():
                parts = [[*answer, None][part] if part == 2 else answer[part] for answer in answers]
                if any(not self._faults(form, parts)[0].any() for form in self.formats):
                    call = about["called"], about["place"], self.form, len(about["roles"])
                    return wrappers.for_answer(*call, text)
        failed = any(isinstance(answer, dict) and FAILED in answer for answer in answers)
        if self.is_readable() and not failed:
            return ""
        may_batch = about["method"] == "predict" or (about["is_object"] and not about["method"])
        hint = "If it is a network that takes many boards, add --batch. "
        return hint * (may_batch and not about["batch"]) + str(about["wrapper"])

    def _openings(self, seat: str) -> Boards:
        empty = np.zeros((1, self.board.squares), dtype=np.int8)
        squares = np.flatnonzero(rules.legal_squares(self.board, empty))
        return empty if seat == "X" else rules.after(empty.repeat(len(squares), axis=0), squares)

    def _turns(self) -> Iterator[None]:
        """Play the games, pausing after each of its turns. After a fault it moves at random."""
        rng = np.random.default_rng(0)
        games = _GAMES_IN_BATCHES if self.calls.about["batch"] else _GAMES
        for seat in self.seats:
            boards = np.resize(self._openings(seat), (games, self.board.squares))
            while len(boards):
                before = boards
                played = self.chances(boards, self.format) > 0
                yield
                for liked in (played, False):
                    legal = rules.legal_squares(self.board, boards)
                    squares = (legal * (1 + liked + rng.random(legal.shape))).argmax(axis=1)
                    boards = rules.after(boards, squares)
                    going = rules.legal_squares(self.board, boards).any(axis=1)
                    before, boards = before[going], boards[going]
                for key, earlier, one in zip(keys_of(boards), keys_of(before), before, strict=True):
                    self._earlier.setdefault(key, [*self._earlier.get(earlier, []), one])

    def _ask(self, boards: Boards) -> list[Any]:
        keys = keys_of(boards)
        new = {key: one for key, one in zip(keys, boards, strict=True) if key not in self.answers}
        if self.reading.stateful:
            games = (np.array([*self._earlier.get(key, []), one]) for key, one in new.items())
            answers = [self.calls.ask(game, self.form, afresh=True).answers[-1] for game in games]
        else:
            answers = self.calls.ask(np.array([*new.values()]), self.form).answers if new else []
        self.answers.update(zip(new, answers, strict=True))
        self._boards += new.values()
        return [self.answers[key] for key in keys]

    def _chances(self, moves: Moves, form: Format) -> Floats:
        try:
            return moves.chances(form, self.reading)
        except InputError as error:
            raise InputError(f"{self.calls.name} {error}") from None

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
            unreadable = sum("illegal" not in problem for problem in moves.problems.values())
            if (2 * faults.sum() < fewest[0]) or (
                faults.sum() <= fewest[0] and unreadable < fewest[1]
            ):
                best, fewest = form, (faults.sum(), unreadable)
            if not fewest[0]:
                break
        return best
