"""AlphaZero (Silver and others, 2018): a policy and a value head, taught by their own tree search.

The network has an output for each square, the policy's logits, and one more, whose tanh is the
value for the mover. The search is for training only.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import Field

from noughts.compiled import compiled, kernel
from noughts.fields import Real, Share, Whole
from noughts.games.lines.bitboards import NONE, ONE, Bits, Shape, count, first, shape_of, square_of
from noughts.games.lines.tactics import Position, ending, legal_moves, play, position_from_marks
from noughts.learning.environment import Game
from noughts.learning.method import Starter
from noughts.learning.networks.layers import Matrix, Weights, forward
from noughts.learning.networks.model import Columns, Network, NetworkMethod, fill_view, observe
from noughts.randomness import Rng, uniform
from noughts.support.arrays import Bools, Ints, Masks

_ODD = Bits(0x9E3779B97F4A7C15)
_REMEMBERED = 8191  # positions whose answers are kept, so that the network is seldom asked twice


class AlphaZero(NetworkMethod):
    simulations: Whole = Field(50, ge=1, le=100_000, description="Of the search, for each move.")
    exploration: Real = Field(3.0, ge=0, le=1000, description="The weight of the prior (c_puct).")
    noise: Share = Field(0.25, description="The share of Dirichlet noise in the root's prior.")

    @property
    def explanation(self) -> str:
        return (
            "A neural network suggests moves and guesses results. It plays itself, looking ahead "
            "with a tree search that those guide, and then learns to suggest what the search "
            "preferred and to guess how the games ended. Here it plays with no search."
        )

    @property
    def rating_meaning(self) -> str:
        return (
            "A rating is the policy's logit: a move rated 1 higher than another is suggested "
            "about 2.7 times as strongly."
        )

    @property
    def seconds_per_game(self) -> float:
        return super().seconds_per_game + self.simulations * 5e-6

    def starter(self, game: Game) -> Starter:
        return partial(AlphaZeroNetwork, self, game)


class AlphaZeroNetwork(Network):
    def __init__(self, settings: AlphaZero, game: Game, rng: Rng) -> None:
        super().__init__(settings, game, rng, outputs=game.squares + 1)
        self._search = _Search(settings.simulations, settings.exploration, settings.noise)

    def play(self, starts: Masks) -> None:
        board = self.game.board
        played = _self_play(shape_of(board), self.weights, self._search, starts, self.rng)
        positions, policy, result = played
        view, legal = observe(board, positions)
        self.replay.add(view=view, legal=legal, policy=policy, result=result)

    def slope(self, batch: Columns, outputs: Matrix) -> Matrix:
        """The loss is the cross-entropy to the search's policy plus the value's squared error."""
        slope = _heads(outputs, batch["legal"])
        value = slope[:, -1]
        slope[:, -1] = 2 * (value - batch["result"]) * (1 - value * value)
        slope[:, :-1] -= batch["policy"]
        return slope


class _Search(NamedTuple):
    simulations: int
    exploration: float
    noise: float


class _Tree(NamedTuple):
    """Per node and square. Node 0 is the root, and each simulation adds at most one."""

    prior: Matrix
    visits: Ints
    total: Matrix  # of the values found, for the mover
    below: Ints  # the node that the move leads to, or 0 if it has none yet


class _Answers(NamedTuple):
    position: Masks  # per slot: the marks of the mover and of the other side
    heads: Matrix


@compiled
def _self_play(
    shape: Shape, weights: Weights, search: _Search, starts: Masks, rng: Rng
) -> tuple[Masks, Matrix, Ints]:
    """For each move of a game from each start: its position, the search's policy, the result."""
    squares, most, played = shape.squares, len(starts) * shape.squares, 0
    positions, results = np.empty((most, 2), np.uint64), np.empty(most, np.int8)
    policies = np.empty((most, squares), np.float32)
    answers = _Answers(
        np.full((_REMEMBERED, 2), ~NONE), np.empty((_REMEMBERED, squares + 1), np.float32)
    )
    for game in range(len(starts)):
        position = position_from_marks(shape, starts[game, 0], starts[game, 1])
        opened, is_over, result = played, False, 0
        while not is_over:
            visits = _visits(shape, weights, search, answers, position, rng)
            positions[played, 0], positions[played, 1] = position[0], position[1]
            for square in range(squares):
                policies[played, square] = visits[square] / search.simulations
            played += 1
            # It plays each move as often as the search visited it.
            square, left = 0, uniform(rng) * search.simulations
            while left >= visits[square]:
                left -= visits[square]
                square += 1
            is_over, result = ending(shape, position, ONE << Bits(square))
            position = play(shape, position, ONE << Bits(square))
        for ply in range(played - 1, opened - 1, -1):
            results[ply], result = result, -result
    return positions[:played], policies[:played], results[:played]


@compiled
def _visits(
    shape: Shape, weights: Weights, search: _Search, answers: _Answers, root: Position, rng: Rng
) -> Ints:
    """Monte Carlo tree search: how often it chose each square at the root."""
    size = (search.simulations + 1, shape.squares)
    tree = _Tree(np.empty(size), np.zeros(size, np.int32), np.zeros(size), np.zeros(size, np.int32))
    path = np.empty((shape.squares, 2), np.int32)
    _expand(shape, weights, answers, root, tree.prior, 0)
    _add_noise(legal_moves(shape, root), tree.prior, search.noise, rng)

    for new in range(1, search.simulations + 1):
        node, position, depth, is_over, result = 0, root, 0, False, 0
        while depth == 0 or node:  # down to a position that has no node
            square = _select(tree, node, legal_moves(shape, position), search.exploration)
            path[depth, 0], path[depth, 1] = node, square
            is_over, result = ending(shape, position, ONE << Bits(square))
            position = play(shape, position, ONE << Bits(square))
            node, depth = tree.below[node, square], depth + 1

        value = float(-result)
        if not is_over:
            tree.below[path[depth - 1, 0], path[depth - 1, 1]] = new
            value = _expand(shape, weights, answers, position, tree.prior, new)
        for step in range(depth - 1, -1, -1):
            value = -value
            tree.visits[path[step, 0], path[step, 1]] += 1
            tree.total[path[step, 0], path[step, 1]] += value
    visits: Ints = tree.visits[0]
    return visits


@kernel
def _select(tree: _Tree, node: int, moves: Bits, exploration: float) -> int:
    """PUCT: the best mean value, plus a bonus for moves of high prior and few visits."""
    visited = 1
    for square in range(tree.visits.shape[1]):
        visited += tree.visits[node, square]
    bonus, best, chosen = exploration * math.sqrt(visited), -np.inf, square_of(first(moves))
    while moves:
        at, moves = (node, square_of(first(moves))), moves ^ first(moves)
        score = tree.total[at] / max(tree.visits[at], 1)
        score += bonus * tree.prior[at] / (1 + tree.visits[at])
        if score > best:
            best, chosen = score, at[1]
    return chosen


@compiled
def _expand(
    shape: Shape, weights: Weights, answers: _Answers, position: Position, prior: Matrix, node: int
) -> float:
    """Set a node's prior, and return its position's value for the mover."""
    mover, other = position[0], position[1]
    slot = (mover + other * _ODD) % Bits(_REMEMBERED)
    if answers.position[slot, 0] != mover or answers.position[slot, 1] != other:
        view, legal = np.empty((1, shape.squares), np.int8), np.empty((1, shape.squares), np.bool_)
        fill_view(position, view)
        for square in range(shape.squares):
            legal[0, square] = legal_moves(shape, position) >> Bits(square) & ONE
        answers.position[slot, 0], answers.position[slot, 1] = mover, other
        for output, answer in enumerate(_heads(forward(weights, view)[-1], legal)[0]):
            answers.heads[slot, output] = answer
    for square in range(shape.squares):
        prior[node, square] = answers.heads[slot, square]
    return float(answers.heads[slot, -1])


@compiled
def _heads(outputs: Matrix, legal: Bools) -> Matrix:
    """The softmax over the legal squares, and the tanh of the last output."""
    heads = np.zeros(outputs.shape, outputs.dtype)
    for row in range(len(outputs)):
        highest, total = -np.inf, 0.0
        for square in range(legal.shape[1]):
            if legal[row, square]:
                highest = max(highest, outputs[row, square])
        for square in range(legal.shape[1]):
            if legal[row, square]:
                heads[row, square] = math.exp(max(outputs[row, square] - highest, -30.0))
                total += heads[row, square]
        for square in range(legal.shape[1]):
            heads[row, square] /= total
        heads[row, -1] = math.tanh(np.float64(outputs[row, -1]))
    return heads


@compiled
def _add_noise(moves: Bits, prior: Matrix, share: float, rng: Rng) -> None:
    """Dirichlet noise with α = 1, which is exponential draws over their sum."""
    draws = [np.float32(1e-9 - math.log(1 - uniform(rng))) for _ in range(count(moves))]
    total = sum(draws)
    for draw in draws:
        at, moves = (0, square_of(first(moves))), moves ^ first(moves)
        prior[at] += share * (draw / total - prior[at])


LEARNER = AlphaZero
PRESETS: dict[str, dict[str, object]] = {"alphazero": {}}
