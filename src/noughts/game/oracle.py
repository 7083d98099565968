"""What positions and moves are worth under best play: by minimax over the graph, or by search."""

from functools import cached_property
from typing import Protocol

import numpy as np

from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import Graph, graph_of
from noughts.game.minimax import minimax
from noughts.game.search.solver import ILLEGAL, Solver
from noughts.game.size import is_small
from noughts.support.arrays import Boards, Ints


class Oracle(Protocol):
    """Values are for the side to move. `Solver` documents the methods, and the limits on search."""

    board: Board

    def values(
        self, boards: Boards, nodes: int | None = None, seconds: float | None = None
    ) -> Ints: ...

    def move_values(
        self, boards: Boards, nodes: int | None = None, seconds: float | None = None
    ) -> Ints: ...

    def keeps_value(self, boards: Boards, values: Ints) -> Ints: ...


class Minimax:
    """The oracle of a game whose graph is at hand. It needs no limits."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.board = graph, graph.board

    @cached_property
    def by_position(self) -> Ints:
        return minimax(self.graph)

    def values(self, boards: Boards, nodes: object = None, seconds: object = None) -> Ints:
        return self.by_position[self.graph.locate(boards)] * rules.turns(boards)

    def move_values(self, boards: Boards, nodes: object = None, seconds: object = None) -> Ints:
        children = self.graph.child[self.graph.moves_of(self.graph.locate(boards))]
        values = np.full(boards.shape, ILLEGAL, dtype=np.int8)
        legal = rules.legal_squares(self.board, boards)
        values[legal] = -self.graph.turn[children] * self.by_position[children]
        return values

    def keeps_value(self, boards: Boards, values: Ints) -> Ints:
        found = self.move_values(boards)
        return np.where(found == ILLEGAL, ILLEGAL, found == values[:, None])


def oracle_of(board: Board) -> Oracle:
    return Minimax(graph_of(board)) if is_small(board) else Solver(board)
