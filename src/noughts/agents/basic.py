"""The three players that exist on every board. Each gives a rating per move."""

import numpy as np

from noughts.compiled import compiled
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.game.minimax import move_values
from noughts.support.arrays import Floats, Masks

WINS, BLOCKS = 1.0, 0.5


def random(graph: Graph) -> Floats:
    """Any legal square."""
    return np.zeros(len(graph.child))


def heuristic(graph: Graph) -> Floats:
    """Win now; else block; else any. Under misère, any square that completes no line."""
    x, o = graph.masks()
    return _per_move(graph, *tactics(graph.board, x, o))


def perfect(graph: Graph) -> Floats:
    """Any move that keeps the minimax value."""
    return move_values(graph).astype(np.float64)


def tactics(board: Board, x: Masks, o: Masks) -> tuple[Masks, Masks]:
    """Per position: the squares that it likes best, and those that it likes next."""
    mine, theirs = rules.movers_first(x, o)
    if board.misere:
        return ~rules.completing(board, mine), np.zeros_like(mine)
    return rules.completing(board, mine), rules.completing(board, theirs)


@compiled
def _per_move(graph: Graph, best: Masks, next_best: Masks) -> Floats:
    ratings = np.zeros(len(graph.child))
    for position in range(len(graph.code)):
        for move in range(graph.first[position], graph.first[position + 1]):
            bit = np.uint64(1) << np.uint64(graph.square[move])
            if best[position] & bit:
                ratings[move] = WINS
            elif next_best[position] & bit:
                ratings[move] = BLOCKS
    return ratings
