"""The calls to a user's game, in the process that holds its class. Every answer is checked.

Between processes a position travels as a *route*: the names of the moves that reach it.
"""

import gc
import math
import reprlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, pairwise
from time import monotonic
from typing import Any, NamedTuple, TypeAlias

from noughts.games.own.source import OpenSpielGame, Source
from noughts.support.errors import InputError
from noughts.worker import child
from noughts.worker.failures import AskedForInput, NoKeyboard, what_happened, with_line

Route: TypeAlias = tuple[Any, ...]

MOST_MOVES = 30_000  # in one position
_SIDES = {"X": 1, "O": -1}
_MOST_REMEMBERED, _DEEPEST, _LONGEST_TEXT = 200_000, 200, 4000


class Given(NamedTuple):
    """Starts a route at a position that a user gave, where no way to it is known."""

    position: Any


class Facts(NamedTuple):
    turn: int  # 1 in a finished game
    result: int
    moves: tuple[Any, ...] = ()  # in the order of their names
    names: tuple[str, ...] = ()


class Rules:
    def __init__(self, source: Source) -> None:
        self.source, self.game = source, source.load()
        self.in_hand: Any = None  # the position that was last asked about
        self.positions: list[Any] = []  # all of them, once it is listed
        self._routes: dict[Route, Any] = {}
        self._known: dict[tuple[str, tuple[Any, ...]], Facts] = {}
        self._numbers: dict[Any, int] = {}
        self._nodes, self._last_node, self._last_second = 0, math.inf, math.inf

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn an exception into a message with the user's line and the position."""
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit, AskedForInput) as error:
            message = with_line(error, f"{self.source.member} {what_happened(error)}")
            raise InputError(f"{message}, in the position {shown(self.in_hand)}.") from None

    def slip(self, what: str, fix: str) -> InputError:
        return InputError(
            f"{self.source.name}: {what}, in the position {shown(self.in_hand)}. {fix}"
        )

    def facts(self, position: Any) -> Facts:
        self.in_hand = position
        child.progress[child.CALLS] += 1
        if (winner := self.game.winner(position)) is not None:
            return Facts(1, self._side("winner", winner, '"X", "O" or None'))
        if (given := self.game.moves(position)) is None:
            raise self.slip("`moves` gave None", "Return a list, which is empty after a draw.")
        if not (moves := tuple(islice(given, MOST_MOVES + 1))):
            return Facts(1, 0)
        turn = self.game.turn(position)
        try:
            return self._known[turn, moves]  # most positions offer what another did
        except (KeyError, TypeError):
            return self._new_facts(turn, moves)

    def _side(self, method: str, seat: Any, wanted: str) -> int:
        if not isinstance(seat, str) or seat not in _SIDES:
            raise self.slip(f"`{method}` gave {shown(seat)}", f"It must give {wanted}.")
        return _SIDES[seat]

    def _new_facts(self, turn: str, moves: tuple[Any, ...]) -> Facts:
        side, ordered = self._side("turn", turn, '"X" or "O"'), tuple(sorted(moves, key=str))
        names = tuple(map(str, ordered))
        for name in (name for name, next_one in pairwise(names) if name == next_one):
            raise self.slip(
                f"two moves have the name {name[:80]!r}",
                "List each move once, and give each a `str` of its own.",
            )
        if len(moves) > MOST_MOVES:
            raise self.slip(f"there are over {MOST_MOVES:,} moves", "Split a move into steps.")
        if " object at 0x" in names[0]:
            raise self.slip("a move is named by its address", "Use a tuple, or define `__str__`.")
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        try:
            return self._known.setdefault((turn, moves), Facts(side, 0, ordered, names))
        except TypeError:
            raise self.slip("a move can't be hashed", "Make it a number or a tuple.") from None

    def at(self, route: Route) -> Any:
        """Return the position that a route reaches."""
        if len(self._routes) > _MOST_REMEMBERED:
            self._routes.clear()
        known = next((n for n in range(len(route), 0, -1) if route[:n] in self._routes), 0)
        position = self._routes[route[:known]] if known else self.game.start()
        for ply, name in enumerate(route[known:], known + 1):
            if isinstance(name, Given):
                position = name.position
            else:
                position = self.game.play(position, self.move(position, name))
            if ply >= len(route) - 2:  # its siblings and cousins come next
                self._routes[route[:ply]] = position
        return position

    def move(self, position: Any, name: str) -> Any:
        facts = self.facts(position)
        if name not in facts.names:
            raise self.slip(
                f"the move {name[:80]!r} has gone", "Let the rules go by the position alone."
            )
        return facts.moves[facts.names.index(name)]

    def handed(self, route: Route) -> Any:
        """Return a position as an agent gets it."""
        position = self.at(route)
        return position.state.clone() if isinstance(self.game, OpenSpielGame) else position

    def actions_of(self, answer: Any, route: Route) -> tuple[int, ...]:
        """Return the actions of an agent's move, or list or set of moves, if all are legal."""
        places = {move: place for place, move in enumerate(self.facts(self.at(route)).moves)}
        with suppress(TypeError, KeyError):
            is_several = isinstance(answer, list | set) or (
                isinstance(answer, frozenset) and answer not in places
            )
            return tuple(sorted({places[move] for move in (answer if is_several else [answer])}))
        return ()

    def is_position(self, given: Given) -> bool:
        """Return whether something is of the kind that the start is, and no mistyped line."""
        start = self.game.start()
        is_like = isinstance(start, type(given.position))
        return is_like and (not isinstance(start, str) or len(start) == len(given.position))

    def drawings(self, routes: Sequence[Route]) -> list[str]:
        show, drawn = getattr(self.game, "show", str), []
        for route in routes:
            self.in_hand = self.at(route)
            drawn.append(str(show(self.in_hand))[:_LONGEST_TEXT].strip("\n"))
        return drawn

    def identify(self, routes: Sequence[Route], free: int) -> list[tuple[int, Facts | None]]:
        """Number these positions, the new ones from `free` on. Those come with their facts."""
        found = []
        for position in map(self.at, routes):
            number = self._numbers.setdefault(position, free)
            facts = self.facts(position)._replace(moves=()) if number == free else None
            found.append((number, facts))
            free += number == free
        return found

    def look_ahead(self, routes: Sequence[Route], plies: int) -> list[float]:
        """Rate every move of these positions in turn, as `Game.look_ahead` does."""
        ratings, plies = [], min(plies, _DEEPEST)
        self._last_node = self._last_second = math.inf
        for position in map(self.at, routes):
            facts = self.facts(position)
            for move in facts.moves:
                after, solved = self.game.play(position, move), dict[Any, int]()
                values = ((self._value(after, n, solved), plies - n) for n in range(plies))
                value, haste = next((pair for pair in values if pair[0] is not None), (0, 0))
                ratings.append(float(facts.turn * (value or 0) * haste))
        return ratings

    def solve(
        self, routes: Sequence[Route], nodes: float, seconds: float
    ) -> tuple[list[int | None], int]:
        """Return each position's value for X, or None past the limits, and the nodes spent."""
        values, self._nodes, self._last_second = [], 0, monotonic() + seconds
        for position in map(self.at, routes):
            value, depth, solved = None, 0, dict[Any, int]()
            self._last_node = self._nodes + nodes
            while value is None and depth <= _DEEPEST and not self._is_spent():
                value, depth = self._value(position, depth, solved), depth + 1 + depth // 3
            values.append(value)
        return values, self._nodes

    def _is_spent(self) -> bool:
        return self._nodes >= self._last_node or monotonic() > self._last_second

    def _value(self, position: Any, depth: int, solved: dict[Any, int]) -> int | None:
        """Return the value for X if so many plies settle it, which holds even with cycles."""
        if position in solved:
            return solved[position]
        self._nodes += 1
        turn, result, moves, _ = self.facts(position)
        if not moves:
            return result
        if not depth or self._is_spent():
            return None
        found = set()
        for move in moves:
            self.in_hand = position
            found.add(self._value(self.game.play(position, move), depth - 1, solved))
            if turn in found:
                break
        if turn not in found and None in found:
            return None
        solved[position] = turn if turn in found else 0 if 0 in found else -turn
        return solved[position]


def guarded_call(rules: Rules, function: Any, *arguments: Any) -> Any:
    with rules.guarded():
        return function(rules, *arguments)


def loaded_in_worker(source: Source) -> Rules:
    sys.stdin = NoKeyboard()
    gc.set_threshold(100_000)  # a listing keeps millions of objects, which collections would scan
    source.take_over()
    return Rules(source)


def shown(value: Any) -> str:
    short = reprlib.Repr()
    short.maxtuple = short.maxlist = short.maxfrozenset = short.maxset = 100
    short.maxstring = short.maxother = 300
    return short.repr(value)[:600]
