"""Tabular Q-learning in self-play (Watkins, 1989).

One table serves both seats, so a move's target is minus the opponent's best value after it.
benchmarks/tune.py chose the defaults.
"""

from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from noughts.compiled import kernel
from noughts.core.graph import Graph
from noughts.fields import Share
from noughts.games.lines.board import MOST_SQUARES
from noughts.games.lines.symmetry import canonical_positions
from noughts.learning.choices import best_moves, count_bits, is_over, start_of
from noughts.learning.learner import Learner, Trainer
from noughts.learning.method import TakesStarts, discounted_meaning
from noughts.randomness import Rng, below, uniform
from noughts.support.arrays import Floats, Ints, Records

_CHUNK = 16  # the bits of a mask that one lookup covers


class QLearning(TakesStarts, Learner):
    most_squares: ClassVar = MOST_SQUARES
    explanation: ClassVar = (
        "It plays itself, with some moves chosen at random. After each move it shifts that move's "
        "value towards the result if the game has ended, and otherwise towards the opposite of "
        "the best value that the other side now has."
    )

    step_size: Share = Field(0.1, description="How far a value moves towards its target.")
    epsilon: Share = Field(0.5, description="The chance of a random move.")
    discount: Share = Field(1.0, description="Under 1, it prefers quick wins and slow losses.")

    @property
    def trained_against(self) -> str:
        return "itself"

    @property
    def rating_meaning(self) -> str:  # type: ignore[override]
        return discounted_meaning(self.discount)

    def trainer(self, graph: Graph, entry: Ints) -> Trainer:
        # Playing on one image of each position leaves an entry in only one position's `_Best`.
        image: Ints = np.arange(len(graph.code), dtype=np.int32)
        if self.symmetry:
            image = canonical_positions(graph)
            graph = graph._replace(child=image[graph.child])
        best = _Best(np.zeros(len(graph.code)), np.zeros(len(graph.code), dtype=np.uint32))
        set_bits = _set_bits(min(graph.board.squares, _CHUNK))
        fixed = (graph.unsigned(), entry, image, set_bits, best)
        return partial(_train, *fixed, self.step_size, self.epsilon, self.discount)


class _Best(NamedTuple):
    """Per position, what a scan of its moves would find. Few updates call for a new scan."""

    value: Floats  # 0 once the game is over
    moves: Ints  # a mask, in which bit k is the position's k-th move


@kernel
def _train(
    graph: Graph,
    entry: Ints,
    image: Ints,
    set_bits: Ints,
    best: _Best,
    step_size: float,
    epsilon: float,
    discount: float,
    starts: Ints,
    table: Records,
    rng: Rng,
    start: int,
    stop: int,
) -> None:
    for each in range(len(graph.code)):
        if not is_over(graph, each):
            _scan(graph, entry, table, each, best)

    for episode in range(start, stop):
        position: Any = np.uint32(image[start_of(starts, episode)])
        while not is_over(graph, position):
            first = graph.first[position]
            any_move = (1 << (graph.first[position + 1] - first)) - 1
            offered: Any = np.uint32(any_move if uniform(rng) < epsilon else best.moves[position])
            place = _nth_bit(set_bits, offered, below(rng, count_bits(offered)))
            record, after = table[entry[first + place]], graph.child[first + place]

            reward = graph.turn[position] * graph.result[after]
            record.value += step_size * (reward - discount * best.value[after] - record.value)
            record.visits += 1
            if not _keep_up(best, position, place, record.value):
                _scan(graph, entry, table, position, best)
            position = after


@kernel
def _keep_up(best: _Best, position: int, place: int, value: float) -> bool:
    """Take in one move's new value. False if it was the only best move and has fallen."""
    highest, others = best.value[position], best.moves[position] & ~(1 << place)
    moves = others * (value <= highest) | (value >= highest) << place
    best.value[position], best.moves[position] = max(highest, value), moves
    return bool(moves)


@kernel
def _scan(graph: Graph, entry: Ints, table: Records, position: int, best: _Best) -> None:
    best.value[position], best.moves[position] = best_moves(graph, entry, table, position)


@kernel
def _nth_bit(set_bits: Ints, mask: int, n: int) -> int:
    low = np.uint16(mask)
    if mask == low or n < count_bits(int(low)):
        return int(set_bits[low, np.uint8(n)])
    return _CHUNK + int(set_bits[mask >> _CHUNK, n - count_bits(int(low))])


def _set_bits(width: int) -> Ints:
    """Row m lists the set bits of the mask m first, so that picking one takes no loop."""
    is_set = np.arange(1 << width)[:, None] >> np.arange(width) & 1
    return np.argsort(-is_set, axis=1, kind="stable").astype(np.uint8)


LEARNER = QLearning
PRESETS: dict[str, dict[str, object]] = {"q-learning": {}}
