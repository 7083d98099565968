"""From a learner's ratings of boards to the moves of the graph."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from noughts.compiled import compiled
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

    for _ in reachable_moves(graph, rate_and_keep):
        pass
    return ratings


def reachable_moves(graph: Graph, rate: Rate) -> Iterator[Ints]:
    """The moves that greedy play can make against any opponent, in either seat, ply by ply.

    On 4×4 that asks about one position in fifty.
    """
    own_turn: Ints = np.zeros(1, dtype=np.int32)
    others_turn = own_turn
    while len(own_turn) or len(others_turn):
        chosen = [_top_moves(graph, p, rate(graph.boards(p))) for p in _batches(own_turn)]
        played = np.concatenate([np.empty(0, dtype=np.int32), *chosen])
        yield played
        replies = graph.moves_of(others_turn)
        own_turn, others_turn = _unfinished_after(graph, replies), _unfinished_after(graph, played)


def moves_of(graph: Graph, positions: Ints) -> tuple[Ints, Ints]:
    """All the moves of these positions, and for each its position's place in the list."""
    counts = graph.first[positions + 1] - graph.first[positions]
    return graph.moves_of(positions), np.repeat(np.arange(len(positions)), counts)


@compiled
def _top_moves(graph: Graph, positions: Ints, ratings: Floats) -> Ints:
    top, found = np.empty(ratings.size, dtype=np.int32), 0
    for row, position in enumerate(positions):
        moves = range(graph.first[position], graph.first[position + 1])
        best = -np.inf
        for move in moves:
            best = max(best, ratings[row, graph.square[move]])
        for move in moves:
            if ratings[row, graph.square[move]] == best:
                top[found] = move
                found += 1
    return top[:found]


def _unfinished_after(graph: Graph, moves: Ints) -> Ints:
    after = np.sort(graph.child[moves])
    new = np.ones(len(after), dtype=np.bool_)
    new[1:] = after[1:] != after[:-1]  # np.unique hashes, which is several times slower
    positions: Ints = after[new & (graph.first[after] < graph.first[after + 1])]
    return positions


def _batches(positions: Ints) -> Iterator[Ints]:
    for start in range(0, len(positions), _BOARDS_PER_CALL):
        yield positions[start : start + _BOARDS_PER_CALL].astype(np.int32)
