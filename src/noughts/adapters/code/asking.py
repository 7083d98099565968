"""Code as an `Answer`: a function, a class, a program or a network, which knows only the board."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.chances import Variant, shares, variants
from noughts.adapters.choice import absent_value, chosen_seats
from noughts.adapters.code import notes
from noughts.adapters.code.calls import Calls
from noughts.adapters.code.formats import Moves, on_squares, read
from noughts.adapters.code.guessing import guess
from noughts.adapters.code.sampling import Sample, Sampler
from noughts.adapters.options import Reading
from noughts.adapters.python.replies import FAILED
from noughts.game import rules
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_KEPT = 20_000  # rows of values, from which other readings are suggested


class Response(NamedTuple):
    """Per board and square."""

    chances: Floats
    ratings: Floats


class Code:
    def __init__(self, calls: Calls, reading: Reading) -> None:
        self.name, self.board, self.calls, self.reading = calls.name, calls.board, calls, reading
        self.seats = chosen_seats(reading)
        self.guess = guess(calls, reading, self.seats)
        self.sampler = Sampler(calls, self.guess, reading)
        self._rated: list[Moves] = []
        self._rows = 0

    def answer(self, boards: Boards) -> Floats:
        """The `Answer` for a proof: code that draws random numbers is asked many times."""
        return self.respond(boards, self.reading).chances

    def glance(self, boards: Boards) -> Floats:
        """An `Answer` from one call a board: enough to play it or to beat it, not to prove it."""
        answers = self.calls.ask(boards, self.guess.form).answers
        return self.weigh(boards, (answers, {}), self.reading).chances

    def respond(self, boards: Boards, reading: Reading) -> Response:
        return self.weigh(boards, self.sampler.sample(boards), reading)

    def weigh(self, boards: Boards, sample: Sample, reading: Reading) -> Response:
        """Where its answers differ, each move that any of them may make is equally likely."""
        first, later = sample
        chances, moves = self._chances(boards, first, reading)
        ratings = (chances > 0).astype(np.float64)
        if self.guess.format.rates:
            ratings = np.where(np.isnan(moves.values), absent_value(reading), moves.values)
            if reading is self.reading and self._rows < _KEPT:
                self._rated.append(moves)
                self._rows += len(boards)
        if later:
            places = [place for place, answers in later.items() for _ in answers]
            answers = [answer for answers in later.values() for answer in answers]
            more, _ = self._chances(boards[places], answers, reading)
            played = np.column_stack([chances > 0, ~chances.any(axis=1)])
            np.logical_or.at(played, places, np.column_stack([more > 0, ~more.any(axis=1)]))
            chances[places], ratings[places] = shares(played)[places, :-1], played[places, :-1]
        return Response(*(on_squares(each, self.board, boards) for each in (chances, ratings)))

    @property
    def notes(self) -> tuple[str, ...]:
        """How it was read, and what it has been seen to do so far."""
        return (notes.read_as(self.calls, self.guess, self.sampler), *notes.chance(self.sampler))

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(self._caveats())

    def variants(self) -> list[Variant]:
        """Other plausible ways to play by the numbers that it has given so far."""
        if not self._rated:
            return []
        values, legal = (np.concatenate([moves[n] for moves in self._rated]) for n in (0, 1))
        return list(variants(values, legal, self.reading))

    def _caveats(self) -> Iterator[str]:
        if rival := self.guess.rival:
            yield (
                f"How it sees the board is a guess: `{self.guess.form.options()}`. Its play fits "
                f"`{rival.options()}` about as well. Give the options that it was made for."
            )
        about = self.calls.about
        if "exploration" in about["roles"]:
            name = about["parameters"][about["roles"].index("exploration")]
            yield f"It was given 0 for `{name}`. If it explores as it plays, it may make any move."
        if self._rated:
            numbers = np.concatenate([moves.values[moves.legal] for moves in self._rated])
            if (numbers == numbers[0]).all():
                yield f"All its outputs are equal, {numbers[0]:g}, so it rates all moves alike."

    def _chances(
        self, boards: Boards, answers: list[Any], reading: Reading
    ) -> tuple[Floats, Moves]:
        form = self.guess.format
        moves = read(answers, form, self.board, boards)
        try:
            chances = moves.chances(form, reading)
        except InputError as error:
            raise InputError(f"{self.name} {error}") from None
        for place in np.flatnonzero(moves.faults(chances)).tolist():
            answer = answers[place]
            if not reading.forfeits or (isinstance(answer, dict) and FAILED in answer):
                problem = moves.problems.get(place, form.illegal)
                raise self.calls.fault(boards[place], self.guess.form, answer, problem)
        return chances, moves

    def fouls(self, boards: Boards, chances: Floats) -> dict[int, int]:
        """By the board's place: the first illegal square that these chances try."""
        tried = (chances > 0) & ~rules.legal_squares(self.board, boards)
        return {
            place: int(tried[place].argmax()) for place in np.flatnonzero(tried.any(1)).tolist()
        }
