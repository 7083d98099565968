"""Tabular Q-learning in self-play (Watkins, 1989).

One table serves both seats, so a move's target is minus the opponent's best value after it.
benchmarks/tune.py chose the defaults.
"""

from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import Field

from noughts.arrays import Ints, Records
from noughts.compiled import kernel
from noughts.fields import Share
from noughts.game.graph import Graph
from noughts.learning.choices import best_value, is_over, move_worth, random_move
from noughts.learning.learner import Learner, Trainer
from noughts.randomness import Rng, uniform


class QLearning(Learner):
    blank: ClassVar = np.zeros((), dtype=[("value", "f8"), ("visits", "i8")])
    explanation: ClassVar = (
        "It plays itself, with some moves chosen at random. After each move it shifts that move's "
        "value towards the result if the game has ended, and otherwise towards the opposite of "
        "the best value that the other side now has."
    )
    rating_meaning: ClassVar = (
        "A rating estimates the result if both sides play their best from there, from −1 for a "
        "loss to 1 for a win."
    )

    step_size: Share = Field(0.3, description="How far a value moves towards its target.")
    epsilon: Share = Field(0.1, description="The chance of a random move.")
    discount: Share = Field(0.9, description="Under 1, it prefers quick wins and slow losses.")

    def trainer(self, graph: Graph, entry: Ints) -> Trainer:
        return partial(_train, graph, entry, self.step_size, self.epsilon, self.discount)


@kernel
def _train(
    graph: Graph,
    entry: Ints,
    step_size: float,
    epsilon: float,
    discount: float,
    table: Records,
    rng: Rng,
    start: int,
    stop: int,
) -> None:
    for _ in range(start, stop):
        position, best = 0, best_value(graph, entry, table, 0)
        while not is_over(graph, position):
            if uniform(rng) < epsilon:
                move = random_move(graph, position, rng)
            else:
                move = move_worth(graph, entry, table, position, best, rng)
            side, position = graph.turn[position], graph.child[move]

            if is_over(graph, position):
                target = float(side * graph.result[position])
            else:
                best = best_value(graph, entry, table, position)
                target = -discount * best
            record = table[entry[move]]
            record.value += step_size * (target - record.value)
            record.visits += 1


LEARNER = QLearning
PRESETS: dict[str, dict[str, object]] = {"q-learning": {}}
