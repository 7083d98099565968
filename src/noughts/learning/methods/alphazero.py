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
from noughts.game.graph import Graph
from noughts.learning.choices import is_over
from noughts.learning.game import Game
from noughts.learning.method import Starter
from noughts.learning.networks.layers import Matrix, Weights, forward
from noughts.learning.networks.model import Network, NetworkMethod, movers_view, observe
from noughts.learning.networks.replay import Columns
from noughts.randomness import Rng, uniform
from noughts.support.arrays import Boards, Bools, Ints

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

    def play(self, starts: Ints) -> None:
        graph = self.game.graph
        views = movers_view(graph.boards(starts))
        played = _self_play(graph, self.weights, self._search, starts, views, self.rng)
        positions, policy, result = played
        view, legal = observe(graph, positions)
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
    position: Ints  # per slot
    heads: Matrix


@compiled
def _self_play(
    graph: Graph, weights: Weights, search: _Search, starts: Ints, views: Boards, rng: Rng
) -> tuple[Ints, Matrix, Ints]:
    """For each move of a game from each start: its position, the search's policy, the result."""
    squares, played = views.shape[1], 0
    positions, results = np.empty(views.size, np.int32), np.empty(views.size, np.int8)
    policies = np.empty((views.size, squares), np.float32)
    answers = _Answers(np.full(_REMEMBERED, -1), np.empty((_REMEMBERED, squares + 1), np.float32))
    for game, position in enumerate(starts):
        first, view = played, views[game : game + 1]
        while not is_over(graph, position):
            visits = _visits(graph, weights, search, answers, position, view, rng)
            positions[played] = position
            for square in range(squares):
                policies[played, square] = visits[square] / search.simulations
            played += 1
            # It plays each move as often as the search visited it.
            move, left = graph.first[position], uniform(rng) * search.simulations
            while left >= visits[graph.square[move]]:
                left -= visits[graph.square[move]]
                move += 1
            _mark(view, graph.square[move])
            position = graph.child[move]
        for ply in range(first, played):
            results[ply] = graph.turn[positions[ply]] * graph.result[position]
    return positions[:played], policies[:played], results[:played]


@compiled
def _visits(
    graph: Graph,
    weights: Weights,
    search: _Search,
    answers: _Answers,
    root: int,
    root_view: Boards,
    rng: Rng,
) -> Ints:
    """Monte Carlo tree search: how often it chose each square at the root."""
    squares = root_view.shape[1]
    shape = (search.simulations + 1, squares)
    tree = _Tree(
        np.empty(shape), np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape, np.int32)
    )
    path, view = np.empty((squares, 2), np.int32), root_view.copy()
    _expand(graph, weights, answers, root, view, tree.prior, 0)
    _add_noise(graph, root, tree.prior, search.noise, rng)

    for new in range(1, search.simulations + 1):
        for square in range(squares):
            view[0, square] = root_view[0, square]
        node, position, depth = 0, root, 0
        while depth == 0 or node:  # down to a position that has no node
            move = _select(graph, tree, node, position, search.exploration)
            path[depth, 0], path[depth, 1] = node, graph.square[move]
            _mark(view, graph.square[move])
            node, position, depth = (
                tree.below[node, graph.square[move]],
                graph.child[move],
                depth + 1,
            )

        value = float(graph.turn[position] * graph.result[position])
        if not is_over(graph, position):
            tree.below[path[depth - 1, 0], path[depth - 1, 1]] = new
            value = _expand(graph, weights, answers, position, view, tree.prior, new)
        for step in range(depth - 1, -1, -1):
            value = -value
            tree.visits[path[step, 0], path[step, 1]] += 1
            tree.total[path[step, 0], path[step, 1]] += value
    visits: Ints = tree.visits[0]
    return visits


@kernel
def _select(graph: Graph, tree: _Tree, node: int, position: int, exploration: float) -> int:
    """PUCT: the best mean value, plus a bonus for moves of high prior and few visits."""
    moves, visited = range(graph.first[position], graph.first[position + 1]), 1
    for move in moves:
        visited += tree.visits[node, graph.square[move]]
    bonus, best, chosen = exploration * math.sqrt(visited), -np.inf, 0
    for move in moves:
        at = (node, graph.square[move])
        score = tree.total[at] / max(tree.visits[at], 1)
        score += bonus * tree.prior[at] / (1 + tree.visits[at])
        if score > best:
            best, chosen = score, move
    return chosen


@compiled
def _expand(
    graph: Graph,
    weights: Weights,
    answers: _Answers,
    position: int,
    view: Boards,
    prior: Matrix,
    node: int,
) -> float:
    """Set a node's prior, and return its position's value for the mover."""
    slot = position % _REMEMBERED
    if answers.position[slot] != position:
        legal = np.zeros(view.shape, np.bool_)
        for move in range(graph.first[position], graph.first[position + 1]):
            legal[0, graph.square[move]] = True
        answers.position[slot] = position
        for output, answer in enumerate(_heads(forward(weights, view)[-1], legal)[0]):
            answers.heads[slot, output] = answer
    for square in range(view.shape[1]):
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
def _add_noise(graph: Graph, root: int, prior: Matrix, share: float, rng: Rng) -> None:
    """Dirichlet noise with α = 1, which is exponential draws over their sum."""
    moves = range(graph.first[root], graph.first[root + 1])
    draws = [np.float32(1e-9 - math.log(1 - uniform(rng))) for _ in moves]
    total = sum(draws)
    for place, move in enumerate(moves):
        at = (0, graph.square[move])
        prior[at] += share * (draws[place] / total - prior[at])


@kernel
def _mark(view: Boards, square: int) -> None:
    """Make a move, and turn the view to the other side."""
    view[0, square] = 1
    for each in range(view.shape[1]):
        view[0, each] = -view[0, each]


LEARNER = AlphaZero
PRESETS: dict[str, dict[str, object]] = {"alphazero": {}}
