"""Someone's function as an agent: it is asked about each position that it can reach."""

import inspect
import math
import reprlib
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from noughts.game.agent import Agent
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.reading.answers import plain, rated_moves, square_of
from noughts.reading.choice import absent_value, chosen_seats
from noughts.reading.code.scripts import contained, failure
from noughts.reading.options import Answers, Reading
from noughts.reading.tables.keys import whole_numbers
from noughts.support.arrays import Bools, Floats
from noughts.support.errors import InputError

SAMPLES = 64  # calls per position, once a function is seen to answer at random
_CHECKS, _SLOW_SECONDS = 4, 0.005  # calls per position to see that; two, if they take this long
_KINDS: dict[Answers, str] = {
    "values": "a value per move",
    "squares": "squares",
    "row-column": "a row and a column",
}


class _Format(NamedTuple):
    answers: Answers
    count_from: int


class _Caller:
    """Puts positions to a function in the form that it wants, and remembers its answers."""

    def __init__(self, function: Callable[..., Any], graph: Graph, reading: Reading) -> None:
        self.function, self.graph, self.board, self.reading = function, graph, graph.board, reading
        self.answers: dict[int, list[Any]] = {}  # by position, each distinct one
        self.sampling = False
        given = reading.marks or ("X", "O")
        numbers = [whole_numbers(mark) for mark in given]
        marks: list[Any] = [n[0] if n else mark for n, mark in zip(numbers, given, strict=True)]
        marks = [None if mark == "None" else mark for mark in marks]
        self.marks = [*marks, 0 if all(numbers) else "."][:3]
        self.receives = reading.receives or ("list" if all(numbers[:2]) else "text")
        self.wants_mark = len(_required_arguments(function)) == 2

    def text(self, position: int) -> str:
        return self.board.text(self.graph.code[position])

    def ask(self, position: int) -> list[Any]:
        if position not in self.answers:
            cells, mark = self._cells(position)
            # Randomness is often kept for the opening, so that gets a longer look.
            opening = position <= self.board.squares
            patience = _SLOW_SECONDS * (20 if opening else 1)
            distinct, start = {}, time.perf_counter()
            for calls in range(SAMPLES if self.sampling or opening else _CHECKS):
                if calls >= 2 and not self.sampling and time.perf_counter() - start > patience:
                    break
                answer = self._call(position, cells, mark)
                distinct[repr(answer)] = answer
            self.answers[position] = list(distinct.values())
        return self.answers[position]

    def _cells(self, position: int) -> tuple[list[Any], Any]:
        first, second, blank = self.marks
        x_moves = self.graph.turn[position] == 1
        x, o = (second, first) if self.reading.view == "mover" and not x_moves else (first, second)
        return [{"X": x, "O": o, ".": blank}[c] for c in self.text(position)], x if x_moves else o

    def _shaped(self, cells: list[Any]) -> Any:
        """A new object for each call, since the function may change it."""
        if self.receives == "text":
            return "".join(map(str, cells))
        if self.receives in ("rows", "grid"):
            cells = self.board.in_rows(cells)
        if self.receives in ("array", "grid"):
            return np.array(cells)
        return tuple(cells) if self.receives == "tuple" else list(cells)

    def _call(self, position: int, cells: list[Any], mark: Any) -> Any:
        try:
            return plain(self.function(self._shaped(cells), *[mark] * self.wants_mark))
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{failure(error)} on the board {self.text(position)!r}. {self.advice(position)}"
            ) from error

    def advice(self, position: int) -> str:
        cells, mark = self._cells(position)
        given = " ".join(repr(self._shaped(cells)).split())
        given += f" and the mark to move, {mark!r}" if self.wants_mark else ""
        return f"It was given {given}; --receives and --marks change that, and --seat skips a seat."

    def rate(self, position: int, answer: Any, form: _Format) -> list[float]:
        """A rating for each legal move, or the reason why this answer gives none."""
        free = self.graph.square[self.graph.first[position] : self.graph.first[position + 1]]
        try:
            return _ratings(answer, form, free.tolist(), self)
        except InputError as problem:
            raise InputError(
                f"returned {reprlib.repr(answer)} on the board {self.text(position)!r}, which "
                f"{problem}. {self.advice(position)}"
            ) from None


def _ratings(answer: Any, form: _Format, free: list[int], caller: _Caller) -> list[float]:
    moves = rated_moves(answer, form.answers, caller.board, form.count_from)
    if not moves or not moves[0][0]:
        raise InputError("is not a move")
    rated = {square_of(move, form.count_from, caller.board): value for move, value in moves}
    of_values = form.answers == "values"
    # A value for every square includes the taken ones, as a matter of course.
    if -1 in rated or not (rated.keys() <= set(free) or (of_values and _is_full(answer, caller))):
        raise InputError(f"is an illegal move, counting from {form.count_from}")
    absent = absent_value(caller.reading) if of_values else 0.0
    ratings = [rated.get(square, absent) for square in free]
    if any(map(math.isnan, ratings)):
        raise InputError("has NaN for a free square")
    return ratings


def _is_full(answer: Any, caller: _Caller) -> bool:
    return isinstance(answer, list) or len(answer) == caller.board.squares


def _required_arguments(function: Callable[..., Any]) -> list[str]:
    with suppress(TypeError, ValueError):  # some built-in callables have no signature
        parameters = inspect.signature(function).parameters.values()
        return [
            p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
        ]
    return ["board"]


class _Walk(NamedTuple):
    ratings: Floats
    played: Bools  # per move
    asked: Bools  # per position
    varied: bool  # whether one position got answers that play differently


def function_agent(
    name: str, function: Callable[..., Any], graph: Graph, reading: Reading
) -> Agent:
    if _required_arguments(function)[:1] == ["self"]:
        raise InputError(f"{name} is a method of a class. Make an instance, and name its method.")
    caller, seats = _Caller(function, graph, reading), chosen_seats(reading)
    try:
        with contained():
            form, walk = _first_legal_walk(caller, seats)
            if walk.varied:
                caller.answers, caller.sampling = {}, True
                walk = _walk(caller, form, seats)
    except InputError as error:
        raise InputError(f"{name} {error}") from error.__cause__
    played = walk.played.astype(np.float64)
    ratings = played if caller.sampling else walk.ratings
    notes = tuple(_notes(caller, form))
    return Agent(name, graph, ratings, greedy(graph, played), walk.asked, seats, notes)


def _first_legal_walk(caller: _Caller, seats: tuple[str, ...]) -> tuple[_Format, _Walk]:
    """Try each format in turn. The first few answers rule out most without another call."""
    reading = caller.reading
    kinds = [reading.answers] if reading.answers else list(_KINDS)
    starts = (0, 1) if reading.count_from is None else (reading.count_from,)
    forms = [_Format(*choice) for choice in product(kinds, starts)]
    faults = {}
    for form in forms:
        try:
            for position, answers in caller.answers.items():
                caller.rate(position, answers[0], form)
            return form, _walk(caller, form, seats)
        except InputError as fault:
            faults[form] = fault
    raise faults[max(forms, key=lambda form: _likelihood(caller, form))]


def _likelihood(caller: _Caller, form: _Format) -> tuple[int, int]:
    """How many of the answers so far are legal in this format, and how many look like it."""
    legal = readable = 0
    for position, (answer, *_) in caller.answers.items():
        with suppress(InputError):
            readable += any(move for move, _ in rated_moves(answer, form.answers, caller.board))
            legal += bool(caller.rate(position, answer, form))
    return legal, readable


def _walk(caller: _Caller, form: _Format, seats: tuple[str, ...]) -> _Walk:
    graph, varied = caller.graph, False
    ratings, played = np.zeros(len(graph.child)), np.zeros(len(graph.child), dtype=np.bool_)
    asked = np.zeros(len(graph.code), dtype=np.bool_)
    reached = {side: np.zeros_like(asked) for side in SEATS.values()}
    for seat in seats:
        reached[SEATS[seat]][0] = True
    for position in np.flatnonzero(graph.playable).tolist():
        side = int(graph.turn[position])
        moves = slice(graph.first[position], graph.first[position + 1])
        if reached[-side][position]:
            reached[-side][graph.child[moves]] = True
        if reached[side][position]:
            rated = [caller.rate(position, answer, form) for answer in caller.ask(position)]
            choices = {_best(each, caller.reading.ties) for each in rated}
            varied |= len(choices) > 1
            ratings[moves], asked[position] = rated[0], True
            played[moves][[place for choice in choices for place in choice]] = True
            reached[side][graph.child[moves][played[moves]]] = True
    return _Walk(ratings, played, asked, varied)


def _best(ratings: list[float], ties: str) -> tuple[int, ...]:
    highest = max(ratings)
    best = tuple(place for place, rating in enumerate(ratings) if rating == highest)
    return {"all": best, "first": best[:1], "last": best[-1:]}[ties]


def _notes(caller: _Caller, form: _Format) -> Iterator[str]:
    listing = form.answers == "values" and isinstance(next(iter(caller.answers.values()))[0], list)
    counted = "row by row" if listing else f"counted from {form.count_from}"
    yield (
        f"Read as a function that returns {_KINDS[form.answers]}, {counted}. It was asked about "
        "the positions that it can reach, and is taken to go by the board alone."
    )
    if caller.sampling:
        yield (
            f"It answers at random. The proof covers the moves seen in {SAMPLES} calls per "
            "position, so a loss is real but a rarer move may be missed, and the odds take those "
            "moves as equally likely. For a full proof, return every move that it might play."
        )
