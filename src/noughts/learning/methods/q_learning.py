"""Tabular Q-learning in self-play (Watkins, 1989).

One table serves both seats, so a move's target is minus the opponent's best value after it.
benchmarks/tune.py chose the defaults.
"""

from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from noughts.compiled import kernel
from noughts.fields import Share
from noughts.game.graph import Graph
from noughts.game.symmetry import afterstates
from noughts.learning.choices import best_moves, count_bits, is_over
from noughts.learning.learner import Learner, Trainer
from noughts.randomness import Rng, below, uniform
from noughts.support.arrays import Floats, Ints, Records


class QLearning(Learner):
    explanation: ClassVar = (
        "It plays itself, with some moves chosen at random. After each move it shifts that move's "
        "value towards the result if the game has ended, and otherwise towards the opposite of "
        "the best value that the other side now has."
    )
    rating_meaning: ClassVar = (
        "A rating estimates the result if both sides play their best from there, from −1 for a "
        "loss to 1 for a win."
    )

    step_size: Share = Field(0.1, description="How far a value moves towards its target.")
    epsilon: Share = Field(0.5, description="The chance of a random move.")
    discount: Share = Field(1.0, description="Under 1, it prefers quick wins and slow losses.")

    def trainer(self, graph: Graph, entry: Ints) -> Trainer:
        # Playing on one image of each position leaves an entry in only one position's `_Best`.
        walk = graph._replace(child=afterstates(graph, self.symmetry)).unsigned()
        best = _Best(np.zeros(len(graph.code)), np.zeros(len(graph.code), dtype=np.uint16))
        fixed = (walk, entry, _set_bits(graph.board.squares), best)
        return partial(_train, *fixed, self.step_size, self.epsilon, self.discount)


class _Best(NamedTuple):
    """Per position, what a scan of its moves would find. Few updates call for a new scan."""

    value: Floats  # 0 once the game is over
    moves: Ints  # a mask, in which bit k is the position's k-th move


@kernel
def _train(
    graph: Graph,
    entry: Ints,
    set_bits: Ints,
    best: _Best,
    step_size: float,
    epsilon: float,
    discount: float,
    table: Records,
    rng: Rng,
    start: int,
    stop: int,
) -> None:
    for position in range(len(graph.code)):
        if not is_over(graph, position):
            _scan(graph, entry, table, position, best)

    for _ in range(start, stop):
        position = 0
        while not is_over(graph, position):
            first = graph.first[position]
            any_move = (1 << (graph.first[position + 1] - first)) - 1
            offered: Any = np.uint16(any_move if uniform(rng) < epsilon else best.moves[position])
            pick: Any = np.uint8(below(rng, count_bits(offered)))
            place = set_bits[offered, pick]
            record, after = table[entry[first + place]], graph.child[first + place]

            reward = abs(graph.result[after])  # a move can win the game, but never lose it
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


def _set_bits(width: int) -> Ints:
    """Row m lists the set bits of the mask m first, so that picking one takes no loop."""
    is_set = np.arange(1 << width)[:, None] >> np.arange(width) & 1
    return np.argsort(-is_set, axis=1, kind="stable").astype(np.uint8)


LEARNER = QLearning
PRESETS: dict[str, dict[str, object]] = {"q-learning": {}}
