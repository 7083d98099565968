"""Three men's morris: place three pieces each, then slide them along the lines to make a row.

noughts play --board examples/games/morris.py:Morris --opponent perfect
"""

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
STEPS = [step for a, b, c in LINES for step in ((a, b), (b, a), (b, c), (c, b))]
OTHER = {"X": "O", "O": "X"}


class Morris:
    """A position is the board as text, and the seat to move. A move is "5", or "5-6" to slide."""

    def start(self):
        return "." * 9, "X"

    def turn(self, position):
        return position[1]

    def moves(self, position):
        board, turn = position
        if board.count(turn) < 3:
            return [f"{to + 1}" for to in range(9) if board[to] == "."]
        return [f"{at + 1}-{to + 1}" for at, to in STEPS if (board[at], board[to]) == (turn, ".")]

    def play(self, position, move):
        cells, turn = list(position[0]), position[1]
        cells[int(move[0]) - 1] = "."
        cells[int(move[-1]) - 1] = turn
        return "".join(cells), OTHER[turn]

    def winner(self, position):
        board, turn = position
        has_row = any(board[a] == board[b] == board[c] == OTHER[turn] for a, b, c in LINES)
        return OTHER[turn] if has_row or not self.moves(position) else None

    def show(self, position):
        return "\n".join(" ".join(position[0][row : row + 3]) for row in (0, 3, 6))

    def canonical(self, position):
        """Return the least of the position's eight rotations and reflections."""
        images = [position[0], position[0][6:] + position[0][3:6] + position[0][:3]]
        for image in range(6):
            images.append("".join(images[image][at] for at in (6, 3, 0, 7, 4, 1, 8, 5, 2)))
        return min(images), position[1]

    def features(self, position):
        board, turn = position
        return [cell == mark for mark in (turn, OTHER[turn]) for cell in board]
