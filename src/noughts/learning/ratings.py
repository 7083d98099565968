"""From a learner's ratings of boards to the moves of the graph."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from noughts.agents.walk import Ply, best_rated, walk
from noughts.game.graph import Graph
from noughts.support.arrays import Boards, Floats, Ints

Rate: TypeAlias = Callable[[Boards], Floats]

_BOARDS_PER_CALL = 1 << 15


def all_ratings(graph: Graph, rate: Rate) -> Floats:
    """Per move."""
    ratings = np.empty(len(graph.child))
    for positions in _batches(np.flatnonzero(graph.playable)):
        moves, rows = moves_of(graph, positions)
        ratings[moves] = rate(graph.boards(positions))[rows, graph.square[moves]]
    return ratings


def by_square(graph: Graph, boards: Boards, rate_moves: Callable[[Ints], Floats]) -> Floats:
    """The other way about: the ratings of these boards, from those of moves."""
    moves, rows = moves_of(graph, graph.locate(boards))
    ratings = np.zeros(boards.shape)
    ratings[rows, graph.square[moves]] = rate_moves(moves)
    return ratings


def reachable_ratings(graph: Graph, rate: Rate) -> Floats:
    """Per move, wherever greedy play can lead, in either seat. Elsewhere they are 0."""
    ratings = np.zeros(len(graph.child))

    def rate_and_keep(boards: Boards) -> Floats:
        moves, rows = moves_of(graph, graph.locate(boards))
        by_board = rate(boards)
        ratings[moves] = by_board[rows, graph.square[moves]]
        return by_board

    for _ in greedy_walk(graph, rate_and_keep):
        pass
    return ratings


def greedy_walk(graph: Graph, rate: Rate) -> Iterator[Ply]:
    """Greedy play against any opponent, in either seat. On 4×4 that is one position in fifty."""
    return walk(graph, lambda boards: best_rated(graph.board, boards, rate(boards)))


def moves_of(graph: Graph, positions: Ints) -> tuple[Ints, Ints]:
    """All the moves of these positions, and for each its position's place in the list."""
    counts = graph.first[positions + 1] - graph.first[positions]
    return graph.moves_of(positions), np.repeat(np.arange(len(positions)), counts)


def _batches(positions: Ints) -> Iterator[Ints]:
    for start in range(0, len(positions), _BOARDS_PER_CALL):
        yield positions[start : start + _BOARDS_PER_CALL].astype(np.int32)
