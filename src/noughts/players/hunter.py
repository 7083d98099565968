"""The exact best response to a policy, among players that keep the minimax value."""

import numpy as np

from noughts.arrays import Floats, Ints
from noughts.compiled import compiled
from noughts.game.graph import Graph
from noughts.game.policy import mend_ties
from noughts.game.solver import minimax

RULED_OUT = -1.0


def hunter(graph: Graph, prey: Floats, *, safe: bool = True) -> Floats:
    """Per move: the chance of a win against the policy `prey`, or -1 if it gives up value.

    With `safe=False` no move is ruled out, and the hunter may risk losing.
    """
    value = minimax(graph) if safe else np.zeros_like(graph.result)
    return mend_ties(graph, _win_chances(graph, prey, value))


@compiled
def _win_chances(graph: Graph, prey: Floats, value: Ints) -> Floats:
    ratings = np.empty(len(prey))
    acting = np.zeros(len(value))  # the hunter's chance where it is to move
    waiting = np.abs(graph.result).astype(np.float64)  # and where it has just moved

    for position in range(len(value) - 1, -1, -1):
        for move in range(graph.first[position], graph.first[position + 1]):
            child = graph.child[move]
            ratings[move] = waiting[child] if value[child] == value[position] else RULED_OUT
            acting[position] = max(acting[position], ratings[move])
            waiting[position] += prey[move] * acting[child]
    return ratings
