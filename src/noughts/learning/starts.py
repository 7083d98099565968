"""Where training games start. From `mistakes` it is repair, or counter-example-guided training.

Only this module sees the solver's values, and only positions leave it, in a random order.
"""

from functools import cached_property

import numpy as np

from noughts.game.graph import Graph
from noughts.game.solver import minimax
from noughts.learning.method import TakesStarts
from noughts.learning.ratings import Rate, reachable_moves
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Ints


class Starts:
    def __init__(self, graph: Graph, settings: TakesStarts) -> None:
        self.every = settings.starts_every
        self._graph, self._settings = graph, settings

    def draw(self, rate: Rate, rng: Rng) -> Ints:
        """The first position of each of the next games: 0 for those that start as usual."""
        pool = self.mistakes(rate) if self._settings.repairs else self._playable
        if not len(pool):
            return np.zeros(self.every, dtype=np.int32)
        chances, picks = uniforms(rng, 2 * self.every).reshape(2, -1)
        picked = pool[(picks * len(pool)).astype(np.int64)]
        return np.where(chances < self._settings.starts_share, picked, 0).astype(np.int32)

    def mistakes(self, rate: Rate) -> Ints:
        """The positions that it can reach, in either seat, and then worsen by a move."""
        moves = reachable_moves(self._graph, rate)
        before = self._graph.parent(moves)
        return np.unique(before[self._value[self._graph.child[moves]] != self._value[before]])

    @cached_property
    def _value(self) -> Ints:
        return minimax(self._graph)

    @cached_property
    def _playable(self) -> Ints:
        return np.flatnonzero(self._graph.playable)
