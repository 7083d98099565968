"""Minimax: what each position is worth under best play."""

from noughts.compiled import compiled
from noughts.core.graph import Graph
from noughts.support.arrays import Ints


@compiled
def minimax(graph: Graph) -> Ints:
    """Per position: 1 if X wins under best play, -1 if O does, 0 for a draw."""
    value = graph.result.copy()
    for position in range(len(value) - 1, -1, -1):
        if graph.first[position] < graph.first[position + 1]:
            side, best = graph.turn[position], -1
            for move in range(graph.first[position], graph.first[position + 1]):
                best = max(best, side * value[graph.child[move]])
            value[position] = side * best
    return value


def move_values(graph: Graph) -> Ints:
    """Per move: the result under best play, from the mover's point of view."""
    values: Ints = (-graph.turn * minimax(graph))[graph.child]
    return values
