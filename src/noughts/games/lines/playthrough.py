"""One game, a move at a time, in Python's integers, since numpy takes longer to start than this."""

from functools import lru_cache

import numpy as np

from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.support.arrays import Boards


class Playthrough:
    """An *action* is a square, or with gravity a column, from 0. X is side 0, and O is 1."""

    def __init__(self, board: Board, start: Boards | None = None) -> None:
        """`start` is an unfinished position."""
        self.board, self._lines = board, _lines_through(board)
        self.cells = np.zeros(board.squares, np.int8) if start is None else start.copy()
        self._marks = [
            sum(1 << s for s in np.flatnonzero(self.cells == m).tolist()) for m in (1, -1)
        ]
        self._empty = board.squares - int(np.count_nonzero(self.cells))
        self.side = (board.squares - self._empty) % 2
        self.result: int | None = None  # for X, once the game is over

    def open_actions(self) -> Boards:
        """Per action: 1 if it is legal, unless the game is over."""
        cells = self.cells[: self.board.columns] if self.board.gravity else self.cells
        return np.asarray(cells == 0).view(np.int8)

    def play(self, action: int) -> None:
        """An illegal action loses the game."""
        board, mark, taken = self.board, 1 - 2 * self.side, self._marks[0] | self._marks[1]
        if (
            not 0 <= action < (board.columns if board.gravity else board.squares)
            or taken >> action & 1
        ):
            self.result = -mark
            return
        square = action
        while board.gravity and square + board.columns < board.squares:
            if taken >> square + board.columns & 1:
                break
            square += board.columns
        self._marks[self.side] = marks = self._marks[self.side] | 1 << square
        self.cells[square], self.side, self._empty = mark, 1 - self.side, self._empty - 1
        if any(marks & line == line for line in self._lines[square]):
            self.result = mark * rules.line_worth(board)
        elif not self._empty:
            self.result = 0


@lru_cache
def _lines_through(board: Board) -> list[list[int]]:
    lines = board.lines()
    return [[line for line in lines if line >> square & 1] for square in range(board.squares)]
