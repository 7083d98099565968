"""How a checkpoint names positions and moves: by board and square, whatever the graph's order."""

from collections.abc import Mapping

import numpy as np

from noughts.game.graph import Graph
from noughts.support.arrays import Ints


def codes(graph: Graph, positions: Ints) -> Ints:
    return graph.code[positions].astype(np.uint32 if graph.board.squares <= 16 else np.uint64)


def positions_of(graph: Graph, stored: Ints) -> Ints:
    positions = graph.find(stored.astype(np.int64))
    if (positions < 0).any() or not graph.playable[positions].all():
        raise ValueError("no game has a move in a stored position")
    return positions


def places(graph: Graph, moves: Ints) -> dict[str, Ints]:
    return {"board_code": codes(graph, graph.parent(moves)), "square": graph.square[moves] + 1}


def moves_at(graph: Graph, stored: Mapping[str, Ints]) -> Ints:
    moves = graph.find_moves(positions_of(graph, stored["board_code"]), stored["square"] - 1)
    if (moves < 0).any():
        raise ValueError("a stored move is illegal")
    return moves
