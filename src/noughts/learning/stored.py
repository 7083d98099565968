"""How a checkpoint names positions and moves: by board and square, whatever the graph's order."""

from collections.abc import Mapping

import numpy as np

from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.support.arrays import Ints, Masks


def codes(graph: Graph, positions: Ints) -> Ints:
    return graph.code[positions].astype(np.uint32 if graph.board.squares <= 16 else np.uint64)


def positions_of(graph: Graph, stored: Ints) -> Ints:
    positions = graph.find(stored.astype(np.int64))
    if (positions < 0).any() or not graph.playable[positions].all():
        raise ValueError("no game has a move in a stored position")
    return positions


def unfinished(board: Board, stored: Masks) -> Masks:
    """Positions as the marks of X and of O, checked, since compiled code trusts them."""
    x, o = stored.astype(np.uint64, casting="equiv").T
    taken, lead = x | o, np.bitwise_count(x).astype(np.int64) - np.bitwise_count(o)
    is_sound = (x & o == 0) & (taken <= (1 << board.squares) - 1) & np.isin(lead, (0, 1))
    if not (is_sound & (rules.legal(board, x, o) != 0)).all():
        raise ValueError("no game has a move in a stored position")
    return np.column_stack([x, o])


def places(graph: Graph, moves: Ints) -> dict[str, Ints]:
    return {"board_code": codes(graph, graph.parent(moves)), "square": graph.square[moves] + 1}


def moves_at(graph: Graph, stored: Mapping[str, Ints]) -> Ints:
    moves = graph.find_moves(positions_of(graph, stored["board_code"]), stored["square"] - 1)
    if (moves < 0).any():
        raise ValueError("a stored move is illegal")
    return moves
