"""The game as a learner sees it: the rules and where each game starts, and no values."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from noughts.core.graph import Graph, codes_of, graph_of
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.listing import is_enumerable
from noughts.games.lines.symmetry import symmetries
from noughts.support.arrays import Ints, Masks

# The squares row by row: 1 for X, -1 for O and 0 for a blank.
Marks: TypeAlias = tuple[int, ...]

_MOST_REMEMBERED = 200_000


class _Facts(NamedTuple):
    turn: int
    result: int
    moves: tuple[int, ...]


class Game:
    """A board is a tuple of 1 for X, -1 for O and 0 for a blank. Squares count from 0."""

    def __init__(self, given: Board | Graph) -> None:
        """Give the graph if it is at hand. Otherwise it is built only if something needs it."""
        self._graph = given if isinstance(given, Graph) else None
        self.board = board = given.board if isinstance(given, Graph) else given
        self.rows, self.columns, self.squares = board.rows, board.columns, board.squares
        self.starts_read = False
        self.set_starts()
        self._facts: dict[Marks, _Facts] = {}
        self._lines = board.lines()

    @property
    def is_enumerable(self) -> bool:
        return self._graph is not None or is_enumerable(self.board)

    @property
    def graph(self) -> Graph:
        return self._graph or graph_of(self.board)

    def set_starts(self, starts: Masks | None = None) -> None:
        """Game g starts from row g % len(starts), which holds the marks of X and those of O."""
        self.starts = np.zeros((1, 2), dtype=np.uint64) if starts is None else starts
        self._start_positions: Ints | None = None if starts is not None else np.zeros(1, np.int32)

    @property
    def start_positions(self) -> Ints:
        """The same, in the graph's numbers."""
        if self._start_positions is None:
            self._start_positions = self.graph.find(codes_of(self.board, *self.starts.T))
        return self._start_positions

    def start(self, episode: int) -> Marks:
        """The board on which this game starts: the empty one, unless `starts` is set."""
        self.starts_read = True
        x, o = self.starts[episode % len(self.starts)].tolist()
        return tuple((x >> square & 1) - (o >> square & 1) for square in range(self.squares))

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
        turn, _, moves = self._about(board)
        if square not in moves:
            raise ValueError(f"{square!r} is not one of the legal squares, {moves}")
        return (*board[:square], turn, *board[square + 1 :])

    @cached_property
    def symmetries(self) -> Ints:
        """Shape (symmetries, squares). With a row s, square k of a board's image is its s[k]."""
        return symmetries(self.board)

    def _about(self, board: Sequence[int]) -> _Facts:
        marks = tuple(board)
        if (facts := self._facts.get(marks)) is None:
            if len(self._facts) >= _MOST_REMEMBERED:
                self._facts.clear()
            facts = self._facts[marks] = self._work_out(marks)
        return facts

    def _work_out(self, marks: Marks) -> _Facts:
        """In Python's integers, since numpy takes longer to start than this takes in all."""
        x, o = (sum(1 << s for s, mark in enumerate(marks) if mark == side) for side in (1, -1))
        turn = 1 if x.bit_count() == o.bit_count() else -1
        has_moved, is_to_move = (o, x) if turn == 1 else (x, o)
        is_board = len(marks) == self.squares and set(marks) <= {-1, 0, 1}
        if (
            not is_board
            or x.bit_count() - o.bit_count() not in (0, 1)
            or self._has_line(is_to_move)
        ):
            raise ValueError(f"no game reaches the board {np.array(marks).tolist()}")
        if self._has_line(has_moved):
            return _Facts(turn, -turn * rules.line_worth(self.board), ())
        legal = rules.open_squares(self.board, np.uint64(x | o)).item()  # type: ignore[arg-type]
        return _Facts(turn, 0, tuple(s for s in range(self.squares) if legal >> s & 1))

    def _has_line(self, marks: int) -> bool:
        return any(marks & line == line for line in self._lines)
