"""From the answers of some code to the chance of each square, under one reading of them."""

from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.chances import Variant, absent_value, variants
from noughts.adapters.code.formats import Format, Moves, on_squares, read
from noughts.adapters.code.session import Session
from noughts.adapters.options import Reading
from noughts.adapters.python.forms import Form
from noughts.adapters.python.replies import Failed
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_KEPT = 20_000  # rows of values, from which other readings are suggested
_RAREST_FORFEIT = 1e-4  # any rarer would pass for the rounding of a sum


class Several(NamedTuple):
    """The answers for one board."""

    answers: list[tuple[float, Any]]  # each with its chance
    are_followed: bool  # if not, they are those that were seen, taken as equally likely


# The first answer for each board, and by the board's place any that has several.
Answers = tuple[list[Any], dict[int, Several]]


class Response(NamedTuple):
    chances: Floats  # per board and square
    ratings: Floats
    unexplained: bool = False  # whether a board's moves vary through no draw that was followed


class Interpreter:
    def __init__(self, session: Session, form: Form, answers: Format, reading: Reading) -> None:
        self.session, self.form, self.format, self.reading = session, form, answers, reading
        self._rated: list[Moves] = []
        self._rows = 0

    def within(self, session: Session) -> "Interpreter":
        return Interpreter(session, self.form, self.format, self.reading)

    def respond(self, boards: Boards, answers: Answers) -> Response:
        first, several = answers
        chances, ratings = self.read(boards, first)
        if not several:
            return Response(chances, ratings)
        rows = [(n, *pair, one.are_followed) for n, one in several.items() for pair in one.answers]
        places, weights, listed, followed = (list(column) for column in zip(*rows, strict=True))
        each, _ = self.read(boards[places], listed)
        differs = ((each > 0) != (chances[places] > 0)).any(axis=1)
        legal = self.session.game.legal(boards[places])
        forfeits = (each * legal).sum(axis=1) < 0.5
        shares = np.maximum(weights, np.where(forfeits, _RAREST_FORFEIT, 1e-250))
        shares /= np.bincount(places, shares)[places]
        chances[places] = 0.0
        np.add.at(chances, places, each * shares[:, None])
        varied = np.array(places)[differs]
        ratings[varied] = chances[varied]
        return Response(chances, ratings, (differs & ~np.array(followed)).any())

    def read(self, boards: Boards, answers: list[Any]) -> tuple[Floats, Floats]:
        """The chances and the ratings, by one answer for each board."""
        session, form, reading = self.session, self.format, self.reading
        moves = read(answers, form, session.game, boards)
        try:
            chances = moves.chances(form, reading)
        except InputError as error:
            raise InputError(f"{session.name} {error}") from None
        for place in np.flatnonzero(moves.faults(chances)).tolist():
            if not reading.forfeits or isinstance(answers[place], Failed):
                problem = moves.problems.get(place, form.illegal)
                raise session.fault(boards[place], self.form, answers[place], problem)
        chances = on_squares(chances, form, session.game, boards)
        if not form.rates:
            return chances, np.ceil(chances)
        if self._rows < _KEPT:
            self._rated.append(moves)
            self._rows += len(boards)
        ratings = np.where(np.isnan(moves.values), absent_value(reading), moves.values)
        return chances, on_squares(ratings, form, session.game, boards)

    def variants(self) -> list[Variant]:
        """Other plausible ways to play by the numbers that it has given so far."""
        return list(variants(*self._numbers(), self.reading)) if self._rated else []

    def only_number(self) -> float | None:
        """The number that it has given every legal move, if there is just one."""
        if not self._rated:
            return None
        values, legal = self._numbers()
        numbers = np.unique(values[legal])
        return float(numbers[0]) if len(numbers) == 1 else None

    def _numbers(self) -> tuple[Any, Any]:
        values, legal, _ = zip(*self._rated, strict=True)
        return np.concatenate(values), np.concatenate(legal)
