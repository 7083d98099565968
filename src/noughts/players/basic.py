"""The three players that exist on every board. Each gives a rating per move."""

import numpy as np

from noughts.compiled import compiled
from noughts.game.board import O_SHIFT, X_MASK
from noughts.game.graph import Graph
from noughts.game.solver import move_values
from noughts.support.arrays import Bools, Floats

WINS, BLOCKS = 1.0, 0.5


def random(graph: Graph) -> Floats:
    """Any free square."""
    return np.zeros(len(graph.child))


def heuristic(graph: Graph) -> Floats:
    """Win now; else block; else any."""
    return _tactics(graph, graph.board.has_line())


def perfect(graph: Graph) -> Floats:
    """Any move that keeps the minimax value."""
    return move_values(graph).astype(np.float64)


@compiled
def _tactics(graph: Graph, has_line: Bools) -> Floats:
    ratings = np.zeros(len(graph.child))
    for position in range(len(graph.code)):
        x, o = graph.code[position] & X_MASK, graph.code[position] >> O_SHIFT
        mine, theirs = (x, o) if graph.turn[position] == 1 else (o, x)
        for move in range(graph.first[position], graph.first[position + 1]):
            bit = 1 << graph.square[move]
            if has_line[mine | bit]:
                ratings[move] = WINS
            elif has_line[theirs | bit]:
                ratings[move] = BLOCKS
    return ratings
