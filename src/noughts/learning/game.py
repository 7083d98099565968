"""The game as a learner sees it: the rules and where each game starts, and no values."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from noughts.game.graph import Graph
from noughts.game.symmetry import symmetries
from noughts.support.arrays import Ints

# The squares row by row: 1 for X, -1 for O and 0 for a blank.
Marks: TypeAlias = tuple[int, ...]

_MOST_REMEMBERED = 200_000


class _Facts(NamedTuple):
    turn: int
    result: int
    moves: tuple[int, ...]
    children: list[int]


class Game:
    """A board is a tuple of 1 for X, -1 for O and 0 for a blank. Squares count from 0."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        board = graph.board
        self.rows, self.columns, self.squares = board.rows, board.columns, board.squares
        # Game g starts from position starts[g % len(starts)]. Position 0 is the empty board.
        self.starts: Ints = np.zeros(1, dtype=np.int32)
        self.starts_read = False
        self._facts: dict[Marks, _Facts] = {}

    def start(self, episode: int) -> Marks:
        """The board on which this game starts: the empty one, unless `starts` is set."""
        self.starts_read = True
        position = self.starts[episode % len(self.starts)]
        if position == 0:
            return (0,) * self.squares
        return tuple(self.graph.boards(np.array([position]))[0].tolist())

    def moves(self, board: Sequence[int]) -> tuple[int, ...]:
        """The legal squares. There are none once the game is over."""
        return self._about(board).moves

    def turn(self, board: Sequence[int]) -> int:
        """1 if X is to move, and -1 if O is."""
        return self._about(board).turn

    def result(self, board: Sequence[int]) -> int:
        """1 if X has won, -1 if O has, and otherwise 0."""
        return self._about(board).result

    def play(self, board: Sequence[int], square: int) -> Marks:
        """The board after a move."""
        turn, _, moves, children = self._about(board)
        if square not in moves:
            raise ValueError(f"{square!r} is not one of the legal squares, {moves}")
        after = (*board[:square], turn, *board[square + 1 :])
        if after not in self._facts:
            self._remember(after, children[moves.index(square)])
        return after

    @cached_property
    def symmetries(self) -> Ints:
        """Shape (symmetries, squares). With a row s, square k of a board's image is its s[k]."""
        return symmetries(self.graph.board)

    def _about(self, board: Sequence[int]) -> _Facts:
        marks = tuple(board)
        return self._facts.get(marks) or self._remember(marks, self._locate(marks))

    def _locate(self, marks: Marks) -> int:
        is_board = len(marks) == self.squares and set(marks) <= {-1, 0, 1}
        position = int(self.graph.locate(np.array([marks], dtype=np.int8))[0]) if is_board else -1
        if position < 0:
            raise ValueError(f"no game reaches the board {np.array(marks).tolist()}")
        return position

    def _remember(self, marks: Marks, position: int) -> _Facts:
        if len(self._facts) >= _MOST_REMEMBERED:
            self._facts.clear()
        graph = self.graph
        moves = slice(graph.first[position], graph.first[position + 1])
        facts = self._facts[marks] = _Facts(
            int(graph.turn[position]),
            int(graph.result[position]),
            tuple(graph.square[moves].tolist()),
            graph.child[moves].tolist(),
        )
        return facts
