"""The agent that a table makes under one layout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noughts.adapters.chances import absent_value, break_ties, chosen_seats
from noughts.adapters.options import Owner, Reading
from noughts.adapters.tables.entries import Entries
from noughts.adapters.tables.layouts import Layout, Placement
from noughts.agents.agent import its_turn
from noughts.core.graph import Graph
from noughts.core.policy import greedy
from noughts.games.lines.board import SEATS
from noughts.games.lines.symmetry import symmetries
from noughts.support.arrays import Bools, Floats, Ints

# What X's values and O's are multiplied by, so that each takes the highest.
_SIGNS: dict[Owner, tuple[int, int]] = {
    "mover": (1, 1),
    "X": (1, -1),
    "opponent": (-1, -1),
    "O": (-1, 1),
}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A table as one layout reads it."""

    entries: Entries
    layout: Layout
    placed: Placement
    graph: Graph
    reading: Reading

    @cached_property
    def spread(self) -> tuple[Placement, Floats]:
        """Where its values lie, and what they are, with those that symmetry implies."""
        if self.reading.symmetry:
            return _with_images(self.graph, self.placed, self.entries)
        return self.placed, self.entries.value

    @cached_property
    def _stored(self) -> tuple[Floats, Bools]:
        """Per move: the value that the table gives it, and whether there is one."""
        graph, (placed, value) = self.graph, self.spread
        size = len(graph.code if self.entries.of_positions else graph.child)
        values, listed = np.zeros(size), np.zeros(size, dtype=np.bool_)
        values[placed.target[placed.explained]] = value[placed.explained]
        listed[placed.target[placed.explained]] = True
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
    def playing(self) -> Bools:
        """Per position: whether the table can be said to play there."""
        seats = self.seats if self.entries.of_positions else (*self.seats, *self.covered)
        return its_turn(self.graph, seats)

    @cached_property
    def listed(self) -> Bools:
        """Per move: whether the table rates it for a seat that it can be said to play."""
        return self._stored[1] & self.graph.per_move(self.playing)

    def sign(self, turn: Ints) -> Ints:
        return np.where(turn == 1, *_SIGNS[self.layout.values_for])

    @cached_property
    def ratings(self) -> Floats:
        values, absent = self._stored[0], absent_value(self.reading)
        if self.entries.answers != "values":
            return self.listed.astype(np.float64)
        sign = self.sign(self.graph.per_move(self.graph.turn))
        unlisted = absent if np.isinf(absent) else sign * absent
        return np.where(self.listed, sign * values, unlisted) + 0.0  # no negative zeros

    @cached_property
    def greedy_policy(self) -> Floats:
        """How it plays if it takes the best of its legal moves."""
        return break_ties(self.graph, self.ratings, self.reading.ties, self.playing)

    @cached_property
    def _chances(self) -> tuple[Bools, Bools]:
        """Per position: whether it rates a move that decides the game, and may choose rightly."""
        graph = self.graph
        decisive = (graph.result != 0)[graph.child]
        losing = decisive & ~graph.wins
        right = graph.wins | (~losing & graph.per_move(graph.any_move(losing)))
        takes = graph.any_move(right & (greedy(graph, self.ratings) > 0))
        if self.entries.answers != "values":
            return graph.any_move(right) & graph.any_move(self.listed), takes
        untried = (self.ratings == 0) & self.entries.are_learned
        return graph.any_move(right) & graph.any_move(decisive & self.listed & ~untried), takes

    def passed_wins(self, where: Bools | bool = True) -> dict[str, Bools]:
        """By seat, for each chance to win at once (or, in misère, not to lose): is it passed up?

        A trained agent seldom does that, unless it has been misread.
        """
        chances, takes = self._chances
        return {s: ~takes[chances & where & its_turn(self.graph, (s,))] for s in self.seats}


def _with_images(graph: Graph, placed: Placement, entries: Entries) -> tuple[Placement, Floats]:
    """Each position that isn't stored takes the entries of the first of its images that is."""
    done = np.zeros(len(graph.code), dtype=np.bool_)
    stored = np.flatnonzero(np.isin(placed.position, placed.position[placed.explained]))
    boards, square = graph.boards(placed.position[stored]), placed.square[stored]
    parts = []
    for symmetry in symmetries(graph.board):
        image = graph.locate(boards[:, symmetry])
        moved = np.where(square >= 0, np.argsort(symmetry)[square], -1)
        moves = np.where(square >= 0, graph.find_moves(image, np.maximum(moved, 0)), -1)
        target, new = image if entries.of_positions else moves, ~done[image]
        parts.append((image[new], moved[new], target[new], entries.value[stored][new]))
        done[image] = True
    position, square, target, value = map(np.concatenate, zip(*parts, strict=True))
    return Placement(position, square, target), value
