"""A naive second opinion: plain recursion over strings, sharing nothing with the array code.

An agent is a function from a board such as "XO..X...." to the squares, from 0, that it may play.
"""

from fractions import Fraction
from functools import cache
from itertools import product


def mover(board):
    return "X" if board.count("X") == board.count("O") else "O"


def after(board, square):
    return board[:square] + mover(board) + board[square + 1 :]


class Referee:
    def __init__(self, rows=3, columns=3, line=3, gravity=False, misere=False, layers=1):
        self.columns, self.gravity, self.misere = columns, gravity, misere
        self.empty = "." * (layers * rows * columns)
        cells = list(product(range(layers), range(rows), range(columns)))
        runs = [
            [
                tuple(at + step * by for at, by in zip(cell, way, strict=True))
                for step in range(line)
            ]
            for cell in cells
            for way in product((-1, 0, 1), repeat=3)
            if way > (0, 0, 0)
        ]
        self.lines = [tuple(map(cells.index, run)) for run in runs if run[-1] in cells]
        self.winner, self.free, self.value = map(cache, (self.winner, self.free, self.value))

    def has_line(self, board, mark):
        return any(all(board[square] == mark for square in line) for line in self.lines)

    def winner(self, board):
        for mark, other in ("XO", "OX"):
            if self.has_line(board, mark):
                return other if self.misere else mark
        return None

    def free(self, board):
        """The legal squares."""
        blanks = [square for square, mark in enumerate(board) if mark == "."]
        if self.gravity:
            blanks = [square for square in blanks if square + self.columns not in blanks]
        return [] if self.winner(board) else blanks

    def value(self, board, seat):
        if not self.free(board):
            return {seat: 1, None: 0}.get(self.winner(board), -1)
        best = max if mover(board) == seat else min
        return best(self.value(after(board, square), seat) for square in self.free(board))

    def reached(self, agent=None, seat=None):
        """Every board that can arise with the agent in that seat or, with none, in any game."""
        found, waiting = {self.empty}, [self.empty]
        for board in waiting:
            own_turn = self.free(board) and mover(board) == seat
            for square in agent(board) if own_turn else self.free(board):
                if after(board, square) not in found:
                    found.add(after(board, square))
                    waiting.append(after(board, square))
        return found

    def faults(self, agent, seat):
        """The counts of blunders and of missed wins."""
        worst_move = {
            board: min(self.value(after(board, square), seat) for square in agent(board))
            for board in self.reached(agent, seat)
            if self.free(board) and mover(board) == seat
        }
        worse = [worst for board, worst in worst_move.items() if worst < self.value(board, seat)]
        return worse.count(-1), worse.count(0)

    def mirrored(self, board):
        return "".join(
            board[s : s + self.columns][::-1] for s in range(0, len(board), self.columns)
        )

    def corrected(self, ratings, seat, is_symmetric):
        """The positions walked and the corrections, for an agent that rates each square."""
        need, corrections = self.value(self.empty, seat), set()

        def best(board, squares):
            top = max(ratings(board)[square] for square in squares)
            return [square for square in squares if ratings(board)[square] == top]

        def agent(board):
            keeping = [s for s in self.free(board) if self.value(after(board, s), seat) >= need]
            if not set(best(board, self.free(board))) <= set(keeping):
                corrections.add(board)
            return best(board, keeping)

        walked = {
            board
            for board in self.reached(agent, seat)
            if self.free(board)
            and mover(board) == seat
            and all(self.winner(after(board, square)) != seat for square in self.free(board))
        }
        image = self.mirrored if is_symmetric else str
        return [len({min(b, image(b)) for b in boards}) for boards in (walked, corrections)]

    def losing_line(self, agent, seat):
        @cache
        def shortest(board):
            if not self.free(board):
                return [] if self.value(board, seat) < 0 else None
            squares = agent(board) if mover(board) == seat else self.free(board)
            rests = {square: shortest(after(board, square)) for square in squares}
            lines = [[square + 1, *rest] for square, rest in rests.items() if rest is not None]
            return min(lines, key=lambda line: (len(line), line), default=None)

        return shortest(self.empty)

    def odds(self, x, o):
        """The exact chances that X wins, of a draw, and that O wins."""

        @cache
        def chances(board):
            if not self.free(board):
                return [Fraction(self.winner(board) == end) for end in ("X", None, "O")]
            squares = (x if mover(board) == "X" else o)(board)
            below = [chances(after(board, square)) for square in squares]
            return [sum(column) / len(squares) for column in zip(*below, strict=True)]

        return chances(self.empty)


_STANDARD = Referee()
LINES, EMPTY = _STANDARD.lines, _STANDARD.empty
winner, free, value = _STANDARD.winner, _STANDARD.free, _STANDARD.value
faults, losing_line, odds = _STANDARD.faults, _STANDARD.losing_line, _STANDARD.odds
