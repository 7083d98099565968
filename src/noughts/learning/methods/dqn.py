"""A deep Q-network in self-play (Mnih and others, 2015): a replay, a target network, masked moves.

One network serves both seats, so a move's target is minus the opponent's best value after it.
"""

from functools import partial

import numpy as np
from pydantic import Field

from noughts.compiled import compiled, kernel
from noughts.fields import Share, Whole
from noughts.games.lines import rules
from noughts.games.lines.bitboards import Bits, Shape, any_of, best_of, first, shape_of
from noughts.games.lines.tactics import ending, legal_moves, play, position_from_marks
from noughts.learning.environment import Game
from noughts.learning.method import Starter, discounted_meaning
from noughts.learning.networks.layers import Matrix, Weights, forward
from noughts.learning.networks.model import (
    Columns,
    Network,
    NetworkMethod,
    UpdateSteps,
    fill_view,
    named,
    observe,
)
from noughts.randomness import Rng, uniform
from noughts.support.arrays import Ints, Masks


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

    def play(self, starts: Masks) -> None:
        board, epsilon = self.game.board, self.settings.epsilon
        positions, moves, rewards = _self_play(
            shape_of(board), self.weights, starts, epsilon, self.rng
        )
        after = np.column_stack([positions[:, 1], positions[:, 0] | moves])
        next_view, next_legal = observe(board, after)
        self.replay.add(
            view=observe(board, positions)[0],
            played=rules.unpack(board, moves),
            reward=rewards,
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
    shape: Shape, weights: Weights, starts: Masks, epsilon: float, rng: Rng
) -> tuple[Masks, Masks, Ints]:
    """For each move of an ε-greedy game from each start: its position, its square, its reward."""
    most, played = len(starts) * shape.squares, 0
    positions, moves = np.empty((most, 2), np.uint64), np.empty(most, np.uint64)
    rewards, view = np.empty(most, np.int8), np.empty((1, shape.squares), np.int8)
    for game in range(len(starts)):
        position, is_over = position_from_marks(shape, starts[game, 0], starts[game, 1]), False
        while not is_over:
            legal = legal_moves(shape, position)
            if uniform(rng) < epsilon:
                move = any_of(legal, rng)
            else:
                fill_view(position, view)
                move = _greedy_move(legal, forward(weights, view)[-1][0], rng)
            positions[played, 0], positions[played, 1], moves[played] = (
                position[0],
                position[1],
                move,
            )
            is_over, rewards[played] = ending(shape, position, move)
            position, played = play(shape, position, move), played + 1
    return positions[:played], moves[:played], rewards[:played]


@kernel
def _greedy_move(legal: Bits, values: Matrix, rng: Rng) -> Bits:
    tied = best_of(legal, values)
    return tied if tied == first(tied) else any_of(tied, rng)


LEARNER = Dqn
PRESETS: dict[str, dict[str, object]] = {"dqn": {}}
