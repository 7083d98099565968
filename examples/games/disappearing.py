"""Disappearing tic-tac-toe: each player keeps three marks, and a fourth removes the oldest.

noughts solve --board examples/games/disappearing.py:Disappearing
"""

LINES = [{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {1, 4, 7}, {2, 5, 8}, {3, 6, 9}, {1, 5, 9}, {3, 5, 7}]


class Disappearing:
    """A position is X's squares and O's, each with the oldest first, and the seat to move."""

    def start(self):
        return (), (), "X"

    def turn(self, position):
        return position[2]

    def moves(self, position):
        x, o, _ = position
        return [square for square in range(1, 10) if square not in x + o]

    def play(self, position, square):
        x, o, turn = position
        if turn == "X":
            return (*x[-2:], square), o, "O"
        return x, (*o[-2:], square), "X"

    def winner(self, position):
        x, o, _ = position
        return "X" if set(x) in LINES else "O" if set(o) in LINES else None

    def show(self, position):
        """The mark that goes next is in lower case."""
        cells = dict.fromkeys(range(1, 10), ".")
        for seat, squares in zip("XO", position[:2], strict=True):
            cells |= dict.fromkeys(squares, seat) | dict.fromkeys(squares[:-2], seat.lower())
        return "\n".join(" ".join(cells[row + n] for n in range(3)) for row in (1, 4, 7))
