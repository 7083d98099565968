"""A policy is one probability per move. Most are made from ratings, one number per move."""

import numpy as np

from noughts.compiled import compiled, kernel
from noughts.core.graph import Graph, moves_from
from noughts.support.arrays import Floats

ROUNDING_ERROR = 1e-12
ROUNDING = 1e-9  # chances that fall short of 1 by no more than this forfeit nothing


def uniform_policy(graph: Graph) -> Floats:
    return graph.per_move(1 / np.maximum(np.diff(graph.first), 1))


@kernel
def forfeit_chance(graph: Graph, policy: Floats, position: int) -> float:
    """Return the chance of no legal move in an unfinished game, which loses it."""
    rest = 1.0
    for move in moves_from(graph, position):
        rest -= policy[move]
    return rest if rest > ROUNDING else 0.0


def forfeit_chances(graph: Graph, policy: Floats) -> Floats:
    """Return `forfeit_chance` per position, or 0 where the game is over."""
    rest, playable = np.zeros(len(graph.code)), graph.playable
    rest[playable] = 1 - np.add.reduceat(policy, graph.first[:-1][playable])
    return np.where(rest > ROUNDING, rest, 0.0)


@compiled
def greedy(graph: Graph, ratings: Floats) -> Floats:
    """The policy that takes each of the moves tied for the best rating equally often."""
    policy = np.empty(len(ratings))
    for position in range(len(graph.code)):
        moves = moves_from(graph, position)
        best, ties = -np.inf, 0
        for move in moves:
            best = max(best, ratings[move])
        for move in moves:
            ties += ratings[move] == best
        share = 1 / ties
        for move in moves:
            policy[move] = share * (ratings[move] == best)
    return policy


@compiled
def mend_ties(graph: Graph, ratings: Floats) -> Floats:
    """Raise computed ratings that miss the best by rounding error alone, in place."""
    for position in range(len(graph.code)):
        moves = moves_from(graph, position)
        best = -np.inf
        for move in moves:
            best = max(best, ratings[move])
        for move in moves:
            if ratings[move] >= best - ROUNDING_ERROR:
                ratings[move] = best
    return ratings
