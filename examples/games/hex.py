"""Hex: X joins the top to the bottom, and O the left to the right. It can't be drawn.

noughts run --config board=examples/games/hex.py:Hex learner=bounds output=results/hex
"""

STEPS = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, 1)]


class Hex:
    """A position is the board as text, row by row. A move is a cell, counted from 1."""

    def __init__(self, size=3):
        self.size = size

    def start(self):
        return "." * self.size**2

    def turn(self, board):
        return "X" if board.count("X") == board.count("O") else "O"

    def moves(self, board):
        return [cell + 1 for cell, mark in enumerate(board) if mark == "."]

    def play(self, board, cell):
        return board[: cell - 1] + self.turn(board) + board[cell:]

    def winner(self, board):
        for seat, axis in (("X", 0), ("O", 1)):
            own = {divmod(cell, self.size) for cell, mark in enumerate(board) if mark == seat}
            joined = [cell for cell in own if cell[axis] == 0]
            for row, column in joined:  # which grows as it goes
                near = {(row + down, column + right) for down, right in STEPS}
                joined += near & own - set(joined)
            if any(cell[axis] == self.size - 1 for cell in joined):
                return seat
        return None

    def show(self, board):
        size = self.size
        return "\n".join(" " * row + " ".join(board[row * size :][:size]) for row in range(size))

    def canonical(self, board):
        return min(board, board[::-1])  # turned half way round

    def features(self, board):
        return [mark == seat for seat in "XO" for mark in board]
