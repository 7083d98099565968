"""Between a learner's ratings of boards, the moves of the graph, and a checkpoint's entries."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

import numpy as np

from noughts.agents.walk import Ply, best_rated, walk
from noughts.core.game import Game, Keys
from noughts.core.graph import Graph
from noughts.games.lines.board import Board
from noughts.support.arrays import Boards, Floats, Ints, Masks

Rate: TypeAlias = Callable[[Boards], Floats]

_BOARDS_PER_CALL = 1 << 15


def all_ratings(graph: Graph, rate: Rate) -> Floats:
    """Per move."""
    ratings = np.empty(len(graph.child))
    for positions in _batches(np.flatnonzero(graph.playable)):
        moves, rows = moves_of(graph, positions)
        ratings[moves] = rate(graph.boards(positions))[rows, graph.action[moves]]
    return ratings


def by_action(graph: Graph, boards: Boards, rate_moves: Callable[[Ints], Floats]) -> Floats:
    """The other way about: the ratings of these boards, from those of moves."""
    moves, rows = moves_of(graph, graph.locate(boards))
    ratings = np.zeros((len(boards), graph.game.actions))
    ratings[rows, graph.action[moves]] = rate_moves(moves)
    return ratings


def reachable_ratings(graph: Graph, rate: Rate) -> Floats:
    """Per move, wherever greedy play can lead, in either seat. Elsewhere they are 0."""
    ratings = np.zeros(len(graph.child))

    def rate_and_keep(boards: Boards) -> Floats:
        moves, rows = moves_of(graph, graph.locate(boards))
        by_board = rate(boards)
        ratings[moves] = by_board[rows, graph.action[moves]]
        return by_board

    for _ in greedy_walk(graph, rate_and_keep):
        pass
    return ratings


def greedy_walk(graph: Graph, rate: Rate) -> Iterator[Ply]:
    """Greedy play against any opponent, in either seat. On 4×4 that is one position in fifty."""
    return walk(graph, lambda boards: best_rated(graph.game, boards, rate(boards)))


def moves_of(graph: Graph, positions: Ints) -> tuple[Ints, Ints]:
    """All the moves of these positions, and for each its position's place in the list."""
    counts = graph.first[positions + 1] - graph.first[positions]
    return graph.moves_of(positions), np.repeat(np.arange(len(positions)), counts)


def _batches(positions: Ints) -> Iterator[Ints]:
    for start in range(0, len(positions), _BOARDS_PER_CALL):
        yield positions[start : start + _BOARDS_PER_CALL].astype(np.int32)


def codes(graph: Graph, positions: Ints) -> Ints:
    return graph.code[positions].astype(np.uint32 if graph.game.is_small else np.uint64)


def positions_of(graph: Graph, stored: Ints) -> Ints:
    positions = graph.game.find(graph, graph.game.keys_of(stored.astype(np.int64)))
    if (positions < 0).any() or not graph.playable[positions].all():
        raise ValueError("no game has a move in a stored position")
    return positions


def unfinished(game: Game, stored: Masks) -> Masks:
    """Return the keys of some positions, checked, since compiled code trusts them."""
    keys = Keys(*stored.astype(np.uint64, casting="equiv").T)
    boards = game.boards(keys)
    is_sound = np.array_equal(game.keys(boards), keys) and game.legal(boards).any(axis=1).all()
    if not is_sound or (isinstance(game, Board) and not np.isin(boards.sum(axis=1), (0, 1)).all()):
        raise ValueError("no game has a move in a stored position")
    return np.column_stack(keys)


def places(graph: Graph, moves: Ints) -> dict[str, Ints]:
    squares = (graph.action[moves] + 1).astype(np.min_scalar_type(-graph.game.actions - 1))
    return {"board_code": codes(graph, graph.parent(moves)), "square": squares}


def moves_at(graph: Graph, stored: Mapping[str, Ints]) -> Ints:
    moves = graph.find_moves(positions_of(graph, stored["board_code"]), stored["square"] - 1)
    if (moves < 0).any():
        raise ValueError("a stored move is illegal")
    return moves
