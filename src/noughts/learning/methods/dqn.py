"""A deep Q-network in self-play (Mnih and others, 2015): a replay, a target network, masked moves.

One network serves both seats, so a move's target is minus the opponent's best value after it.
"""

from functools import partial

import numpy as np
from pydantic import Field

from noughts.compiled import compiled
from noughts.fields import Share, Whole
from noughts.game.graph import Graph
from noughts.learning.choices import is_over, one_of, random_move
from noughts.learning.game import Game
from noughts.learning.method import Starter, discounted_meaning
from noughts.learning.networks.layers import Matrix, Weights, forward
from noughts.learning.networks.model import (
    Network,
    NetworkMethod,
    UpdateSteps,
    movers_view,
    named,
    observe,
)
from noughts.learning.networks.replay import Columns
from noughts.randomness import Rng, uniform
from noughts.support.arrays import Boards, Ints


class Dqn(NetworkMethod):
    update_steps: UpdateSteps = 40
    epsilon: Share = Field(0.5, description="The chance of a random move.")
    discount: Share = Field(1.0, description="Under 1, it prefers quick wins and slow losses.")
    target_every: Whole = Field(20, ge=1, description="Steps between copies to the target network.")

    @property
    def explanation(self) -> str:
        return (
            "A neural network rates the moves. It plays itself, with some moves chosen at random, "
            "and studies samples of its recent moves. It shifts each one's rating towards the "
            "result if the game ended there, and otherwise towards the opposite of the best rating "
            "that the other side then had."
        )

    @property
    def rating_meaning(self) -> str:
        return discounted_meaning(self.discount)

    def starter(self, game: Game) -> Starter:
        return partial(DqnNetwork, self, game)


class DqnNetwork(Network):
    def __init__(self, settings: Dqn, game: Game, rng: Rng) -> None:
        super().__init__(settings, game, rng, outputs=game.squares)
        self.settings = settings
        self.target = tuple(layer.copy() for layer in self.weights)

    def play(self, starts: Ints) -> None:
        graph = self.game.graph
        views = movers_view(graph.boards(starts))
        moves = _self_play(graph, self.weights, starts, views, self.settings.epsilon, self.rng)
        before, after = graph.parent(moves), graph.child[moves]
        next_view, next_legal = observe(graph, after)
        self.replay.add(
            view=movers_view(graph.boards(before)),
            played=graph.square[moves, None] == np.arange(self.game.squares),
            reward=graph.turn[before] * graph.result[after],
            next_view=next_view,
            next_legal=next_legal,
        )

    def slope(self, batch: Columns, outputs: Matrix) -> Matrix:
        """The loss is half the squared distance of the played square's value from its target."""
        replies, legal = forward(self.target, batch["next_view"])[-1], batch["next_legal"]
        best_reply = np.where(legal.any(axis=1), replies.max(1, where=legal, initial=-np.inf), 0)
        target = batch["reward"] - self.settings.discount * best_reply
        return np.where(batch["played"], outputs - target[:, None], 0)

    def learn(self, batch: Columns) -> None:
        super().learn(batch)
        if self.steps % self.settings.target_every == 0:
            self.target = tuple(layer.copy() for layer in self.weights)

    def _arrays(self) -> dict[str, Matrix]:
        return super()._arrays() | named("target", self.target)


@compiled
def _self_play(
    graph: Graph, weights: Weights, starts: Ints, views: Boards, epsilon: float, rng: Rng
) -> Ints:
    """The moves of an ε-greedy game from each start."""
    moves, played = np.empty(views.size, dtype=np.int32), 0
    for game, position in enumerate(starts):
        view = views[game : game + 1]
        while not is_over(graph, position):
            if uniform(rng) < epsilon:
                move = random_move(graph, position, rng)
            else:
                move = _greedy_move(graph, position, forward(weights, view)[-1][0], rng)
            moves[played] = move
            played += 1
            view[0, graph.square[move]] = 1
            view *= -1  # it is the other side's turn
            position = graph.child[move]
    return moves[:played]


@compiled
def _greedy_move(graph: Graph, position: int, values: Matrix, rng: Rng) -> int:
    best, tied = -np.inf, 0
    for move in range(graph.first[position], graph.first[position + 1]):
        value = values[graph.square[move]]
        if value > best:
            best, tied = value, 0
        tied |= (value == best) << (move - graph.first[position])
    return one_of(graph, position, tied, rng)


LEARNER = Dqn
PRESETS: dict[str, dict[str, object]] = {"dqn": {}}
