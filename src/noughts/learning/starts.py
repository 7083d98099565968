"""Where training games start. From `mistakes` it is repair, or counter-example-guided training.

Only this module sees the solver's values, and only positions leave it, in a random order.
"""

from functools import cached_property

import numpy as np

from noughts.game.graph import Graph
from noughts.game.minimax import minimax
from noughts.learning.method import TakesStarts
from noughts.learning.ratings import Rate, greedy_walk
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Ints

# A poor agent on a large board reaches millions of positions. Its earliest mistakes will do.
_PLENTY = 10_000


class Starts:
    def __init__(self, graph: Graph, settings: TakesStarts) -> None:
        self.every = settings.starts_every
        self._graph, self._settings = graph, settings

    def draw(self, rate: Rate, rng: Rng) -> Ints | None:
        """The first position of each of the next games, with 0 for those that start as usual.

        None ends a run that was to go on `until_proved`.
        """
        pool, is_safe = self.mistakes(rate) if self._settings.repairs else (self._playable, False)
        if is_safe and self._settings.until_proved:
            return None
        if not len(pool):
            return np.zeros(self.every, dtype=np.int32)
        chances, picks = uniforms(rng, 2 * self.every).reshape(2, -1)
        picked = pool[(picks * len(pool)).astype(np.int64)]
        return np.where(chances < self._settings.starts_share, picked, 0).astype(np.int32)

    def mistakes(self, rate: Rate) -> tuple[Ints, bool]:
        """The positions that it can reach and then worsen, and whether it secures the value."""
        graph, value = self._graph, self._value
        found, is_safe = [], True
        for _, moves, _ in greedy_walk(graph, rate):
            before, worth = graph.parent(moves), value[graph.child[moves]]
            found.append(np.unique(before[worth != value[before]]))
            is_safe &= bool((graph.turn[before] * (worth - value[0]) >= 0).all())
            if not is_safe and sum(map(len, found)) > _PLENTY:
                break
        return np.concatenate(found), is_safe

    @cached_property
    def _value(self) -> Ints:
        return minimax(self._graph)

    @cached_property
    def _playable(self) -> Ints:
        return np.flatnonzero(self._graph.playable)
