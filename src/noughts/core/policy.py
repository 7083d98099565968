"""A policy is one probability per move. Most are made from ratings, one number per move."""

import numpy as np

from noughts.compiled import compiled
from noughts.core.graph import Graph, moves_from
from noughts.support.arrays import Floats

ROUNDING_ERROR = 1e-12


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
