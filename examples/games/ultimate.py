"""Ultimate tic-tac-toe: win three small boards in a line. Your square picks the next board.

It has far too many positions to list, so a verdict comes from a search within a budget:

noughts verify search:2 --board examples/games/ultimate.py:Ultimate --budget 30
"""

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def owner(cells):
    """Return "X" or "O" for a line, "-" if the cells are full, and otherwise "."."""
    for a, b, c in LINES:
        if cells[a] == cells[b] == cells[c] in "XO":
            return cells[a]
    return "." if "." in cells else "-"


class Ultimate:
    """A position is the nine boards, their owners, the board to play on if any, and the seat.

    A move is a board and a square, each counted from 1. Sent to a finished board, you may choose.
    """

    def start(self):
        return ("." * 9,) * 9, "." * 9, None, "X"

    def turn(self, position):
        return position[3]

    def moves(self, position):
        boards, owners, target, _ = position
        allowed = [n for n in range(9) if owners[n] == "." and target in (n, None)]
        return [(n + 1, s + 1) for n in allowed for s in range(9) if boards[n][s] == "."]

    def play(self, position, move):
        boards, owners, _, turn = position
        n, square = move[0] - 1, move[1] - 1
        board = boards[n][:square] + turn + boards[n][square + 1 :]
        owners = owners[:n] + owner(board) + owners[n + 1 :]
        target = square if owners[square] == "." else None
        return (*boards[:n], board, *boards[n + 1 :]), owners, target, "O" if turn == "X" else "X"

    def winner(self, position):
        found = owner(position[1])
        return found if found in "XO" else None

    def show(self, position):
        rows = [
            " | ".join(" ".join(board[row : row + 3]) for board in position[0][band : band + 3])
            for band in (0, 3, 6)
            for row in (0, 3, 6)
        ]
        rule = "------+-------+------"
        return "\n".join([*rows[:3], rule, *rows[3:6], rule, *rows[6:]])
