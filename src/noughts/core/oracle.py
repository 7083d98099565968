"""What positions and moves are worth under best play: by minimax over the graph, or by search."""

from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from noughts.core.graph import Graph, graph_of
from noughts.core.minimax import minimax
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.listing import is_small
from noughts.games.lines.solver import ILLEGAL, UNKNOWN, Solver
from noughts.support.arrays import Boards, Ints

# Solving this one takes far longer than a proof should wait.
PUBLISHED_VALUES = {"6x7x4+gravity": 1}
NODES_FOR_VALUE = 2_000_000


class Oracle(Protocol):
    """Values are for the side to move. `Solver` documents the methods, and the limits on search."""

    board: Board
    nodes: int  # spent so far

    def reaches(self, boards: Boards, need: int, nodes: int | None = None) -> Ints: ...

    def values(
        self, boards: Boards, nodes: int | None = None, seconds: float | None = None
    ) -> Ints: ...

    def move_values(
        self, boards: Boards, nodes: int | None = None, seconds: float | None = None
    ) -> Ints: ...

    def keeps_value(self, boards: Boards, values: Ints, nodes: int | None = None) -> Ints: ...


class Minimax:
    """The oracle of a game whose graph is at hand. It needs no limits."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.board = graph, graph.board
        self.nodes = 0

    @cached_property
    def by_position(self) -> Ints:
        return minimax(self.graph)

    def values(self, boards: Boards, nodes: object = None, seconds: object = None) -> Ints:
        return self.by_position[self.graph.locate(boards)] * rules.turns(boards)

    def reaches(self, boards: Boards, need: int, nodes: object = None) -> Ints:
        return (self.values(boards) >= need).view(np.int8)

    def move_values(self, boards: Boards, nodes: object = None, seconds: object = None) -> Ints:
        children = self.graph.child[self.graph.moves_of(self.graph.locate(boards))]
        values = np.full(boards.shape, ILLEGAL, dtype=np.int8)
        legal = rules.legal_squares(self.board, boards)
        values[legal] = -self.graph.turn[children] * self.by_position[children]
        return values

    def keeps_value(self, boards: Boards, values: Ints, nodes: object = None) -> Ints:
        found = self.move_values(boards)
        return np.where(found == ILLEGAL, ILLEGAL, found == values[:, None])


def game_value(oracle: Oracle) -> int | None:
    """The result of best play, for X. None if a search takes too long."""
    return int(oracle.by_position[0]) if isinstance(oracle, Minimax) else _searched(oracle.board)


@lru_cache
def _searched(board: Board) -> int | None:
    if board.name in PUBLISHED_VALUES:
        return PUBLISHED_VALUES[board.name]
    value = int(Solver(board).values(rules.positions_of(board, []), NODES_FOR_VALUE)[0])
    return None if value == UNKNOWN else value


def oracle_of(board: Board) -> Oracle:
    return Minimax(graph_of(board)) if is_small(board) else Solver(board)
