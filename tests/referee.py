"""A naive second opinion: plain recursion over strings, sharing nothing with the array code.

An agent is a function from a board such as "XO..X...." to the squares, from 0, that it may play.
"""

from fractions import Fraction
from functools import cache

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
EMPTY = "." * 9


@cache
def winner(board):
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), None)


@cache
def free(board):
    return [] if winner(board) else [square for square in range(9) if board[square] == "."]


def mover(board):
    return "X" if board.count("X") == board.count("O") else "O"


def after(board, square):
    return board[:square] + mover(board) + board[square + 1 :]


@cache
def value(board, seat):
    if not free(board):
        return {seat: 1, None: 0}.get(winner(board), -1)
    best = max if mover(board) == seat else min
    return best(value(after(board, square), seat) for square in free(board))


def faults(agent, seat):
    """The counts of blunders and of missed wins."""
    worst_move = {}

    @cache
    def visit(board):
        own_turn = free(board) and mover(board) == seat
        children = [after(board, s) for s in (agent(board) if own_turn else free(board))]
        if own_turn:
            worst_move[board] = min(value(child, seat) for child in children)
        for child in children:
            visit(child)

    visit(EMPTY)
    worse = [worst for board, worst in worst_move.items() if worst < value(board, seat)]
    return worse.count(-1), worse.count(0)


def losing_line(agent, seat):
    @cache
    def shortest(board):
        if not free(board):
            return [] if value(board, seat) < 0 else None
        squares = agent(board) if mover(board) == seat else free(board)
        rests = {square: shortest(after(board, square)) for square in squares}
        lines = [[square + 1, *rest] for square, rest in rests.items() if rest is not None]
        return min(lines, key=lambda line: (len(line), line), default=None)

    return shortest(EMPTY)


def odds(x, o):
    """The exact chances that X wins, of a draw, and that O wins."""

    @cache
    def chances(board):
        if not free(board):
            return [Fraction(winner(board) == end) for end in ("X", None, "O")]
        squares = (x if mover(board) == "X" else o)(board)
        below = [chances(after(board, square)) for square in squares]
        return [sum(column) / len(squares) for column in zip(*below, strict=True)]

    return chances(EMPTY)
