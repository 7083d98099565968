"""The things that a table's entries could mean, and the agent that each would make."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from noughts.game.board import O_SHIFT, SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.game.symmetry import symmetries, transform
from noughts.reading.answers import square_of
from noughts.reading.choice import absent_value, break_ties, chosen_seats, its_turn
from noughts.reading.options import Owner, Reading, View
from noughts.reading.tables.entries import Entries
from noughts.reading.tables.keys import BLANKS, symbol
from noughts.support.arrays import Bools, Floats, Ints
from noughts.support.errors import InputError

# What X's values and O's are multiplied by, so that each takes the highest.
_SIGNS: dict[Owner, tuple[int, int]] = {
    "mover": (1, 1),
    "X": (1, -1),
    "opponent": (-1, -1),
    "O": (-1, 1),
}
_VIEWS: tuple[View, ...] = ("absolute", "mover")


class Layout(NamedTuple):
    """One answer to each open question, under the name of the option that would settle it."""

    marks: tuple[str, str]
    view: View
    count_from: int
    values_for: Owner


EXPORTED = Layout(("X", "O"), "absolute", 1, "mover")


def possible_layouts(entries: Entries, reading: Reading) -> list[Layout]:
    """Every layout that the options leave open."""
    marks = [tuple(map(symbol, reading.marks[:2]))] if reading.marks else _marks(entries)
    views = [reading.view] if reading.view else _VIEWS
    starts = [0, 1] if reading.count_from is None else [reading.count_from]
    if entries.in_order or entries.of_positions:
        starts = [0]
    owners = [reading.values_for] if reading.values_for else list(_SIGNS)
    if entries.answers != "values":
        owners = ["mover"]
    return [
        Layout((x, o), view, start, owner)
        for (x, o), view, start, owner in product(marks, views, starts, owners)
    ]


def _marks(entries: Entries) -> list[tuple[str, ...]]:
    """Each pair of symbols that could be the players' marks. Any other symbol is a blank."""
    symbols = set(np.unique(entries.cells).tolist())
    marks, has_blank = symbols - BLANKS, bool(symbols & BLANKS)
    if marks == {"X", "0"} and has_blank:
        return list(permutations("X0"))
    if marks & {"X", "O"} or not marks:
        return list(permutations("XO"))
    if len(marks) + has_blank > 3:
        raise InputError(
            f"has boards with too many kinds of mark: {', '.join(sorted(marks))}. "
            "Name the players' with --marks."
        )
    for usual in ("1", "-1" if has_blank else "0", "-1"):
        if len(marks) + has_blank < 3:
            marks.add(usual)
    return list(permutations(sorted(marks), 2))


@dataclass(frozen=True, eq=False)
class Placement:
    """Where in the game each entry lands."""

    position: Ints  # per entry, or -1 if no game reaches its board
    target: Ints  # per entry: its move, or its position if values are of positions; or -1

    @property
    def explained(self) -> Bools:
        return self.target >= 0


def place(entries: Entries, layout: Layout, graph: Graph) -> Placement:
    board = graph.board
    bits = 1 << np.arange(board.squares)
    x, o = ((entries.cells == mark) @ bits for mark in layout.marks)
    if layout.view == "mover":
        second = np.bitwise_count(x) != np.bitwise_count(o)
        x, o = np.where(second, o, x), np.where(second, x, o)
    position = graph.find(x | o << O_SHIFT)[entries.board]
    if entries.of_positions:
        return Placement(position, position)
    squares = np.array([square_of(move, layout.count_from, board) for move in entries.moves])
    square = squares[entries.move]
    moves = graph.find_moves(position, np.maximum(square, 0))
    return Placement(position, np.where(square >= 0, moves, -1))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A table as one layout reads it."""

    entries: Entries
    layout: Layout
    placed: Placement
    graph: Graph
    reading: Reading

    @cached_property
    def _stored(self) -> tuple[Floats, Bools]:
        """Per move: the value that the table gives it, and whether there is one."""
        graph, explained = self.graph, self.placed.explained
        size = len(graph.code if self.entries.of_positions else graph.child)
        values, listed = np.zeros(size), np.zeros(size, dtype=np.bool_)
        values[self.placed.target[explained]] = self.entries.value[explained]
        listed[self.placed.target[explained]] = True
        if self.reading.symmetry:
            _share_with_images(graph, values, listed, self.entries.of_positions)
        if self.entries.of_positions:
            return values[graph.child], listed[graph.child]
        return values, listed

    @cached_property
    def covered(self) -> tuple[str, ...]:
        known = self.graph.any_move(self._stored[1])
        return tuple(seat for seat, side in SEATS.items() if known[self.graph.turn == side].any())

    @cached_property
    def seats(self) -> tuple[str, ...]:
        usual = self.covered
        if self.entries.of_positions:  # such a table is most often one player's own
            usual = ("O",) if self.reading.values_for == "O" else usual[:1]
        return chosen_seats(self.reading, usual or ("X",))

    @cached_property
    def listed(self) -> Bools:
        """Per move: whether the table rates it for a seat that it can be said to play."""
        if not self.entries.of_positions:
            return self._stored[1]
        return self._stored[1] & self.graph.per_move(its_turn(self.graph, self.seats))

    @cached_property
    def ratings(self) -> Floats:
        values, absent = self._stored[0], absent_value(self.reading)
        if self.entries.answers != "values":
            return self.listed.astype(np.float64)
        for_x, for_o = _SIGNS[self.layout.values_for]
        sign = np.where(self.graph.per_move(self.graph.turn) == 1, for_x, for_o)
        unlisted = absent if np.isinf(absent) else sign * absent
        return np.where(self.listed, sign * values, unlisted) + 0.0  # no negative zeros

    @cached_property
    def _chances(self) -> tuple[Bools, Bools]:
        """Per position: whether it rates a move that wins at once, and whether it may play one."""
        graph = self.graph
        wins = graph.wins
        takes = graph.any_move(wins & (greedy(graph, self.ratings) > 0))
        if self.entries.answers != "values":
            return graph.any_move(wins) & graph.any_move(self.listed), takes
        untried = (self.ratings == 0) & self.entries.are_learned
        return graph.any_move(wins & self.listed & ~untried), takes

    def passed_wins(self, where: Bools | bool = True) -> dict[str, Bools]:
        """By seat, for each chance to win at once: whether it prefers another move.

        A trained agent seldom does, unless it has been misread.
        """
        chances, takes = self._chances
        return {s: ~takes[chances & where & its_turn(self.graph, (s,))] for s in self.seats}

    @cached_property
    def policy(self) -> Floats:
        playing = self.seats if self.entries.of_positions else (*self.seats, *self.covered)
        where = its_turn(self.graph, playing)
        return break_ties(self.graph, self.ratings, self.reading.ties, where)


def _share_with_images(graph: Graph, values: Floats, listed: Bools, of_positions: bool) -> None:
    """Give each position that isn't stored the values of an image that is, in place."""
    stored = listed.copy() if of_positions else graph.any_move(listed)
    done, parent = stored.copy(), graph.parent(np.arange(len(graph.child)))
    for symmetry in symmetries(graph.board):
        image = graph.find(transform(graph.code, symmetry))
        gains = ~done & stored[image]
        done |= gains
        if of_positions:
            targets, sources = np.flatnonzero(gains), image[gains]
        else:
            targets = np.flatnonzero(gains[parent])
            sources = graph.find_moves(image[parent[targets]], symmetry[graph.square[targets]])
        values[targets], listed[targets] = values[sources], listed[sources]
