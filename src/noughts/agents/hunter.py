"""The exact best response to a policy, among players that keep the minimax value.

The game must have no cycles.
"""

import numpy as np

from noughts.compiled import compiled, kernel
from noughts.core.graph import Graph
from noughts.core.minimax import minimax
from noughts.core.policy import forfeit_chance, mend_ties
from noughts.support.arrays import Floats, Ints

RULED_OUT = -1.0


def hunter(graph: Graph, prey: Floats, *, safe: bool = True, loss_worth: float = 0.0) -> Floats:
    """Per move: the chance of a win against the policy `prey`, or -1 if it gives up value.

    With `safe=False` no move is ruled out, and the hunter may risk losing. With a
    `loss_worth` of -1 as well, it maximises wins minus losses, the textbook best response.
    """
    value = minimax(graph) if safe else np.zeros_like(graph.result)
    return mend_ties(graph, _win_chances(graph, prey, value, loss_worth))


@compiled
def _win_chances(graph: Graph, prey: Floats, value: Ints, loss_worth: float) -> Floats:
    ratings = np.empty(len(prey))
    acting = np.empty(len(value))  # the hunter's chance where it is to move
    waiting = np.empty(len(value))  # and where its prey is

    for position in range(len(value) - 1, -1, -1):
        moves = range(graph.first[position], graph.first[position + 1])
        for_last_mover = -graph.turn[position] * graph.result[position]
        best = -np.inf if len(moves) else _worth(-for_last_mover, loss_worth)
        mean = _worth(for_last_mover, loss_worth)
        if len(moves):
            mean += forfeit_chance(graph, prey, position)
        for move in moves:
            child = graph.child[move]
            ours, theirs = waiting[child], acting[child]
            if graph.turn[child] == graph.turn[position]:  # an extra turn
                ours, theirs = theirs, ours
            ratings[move] = ours if value[child] == value[position] else RULED_OUT
            best = max(best, ratings[move])
            mean += prey[move] * theirs
        acting[position], waiting[position] = best, mean
    return ratings


@kernel
def _worth(result: int, loss_worth: float) -> float:
    return loss_worth if result < 0 else float(result)
