"""Dots and boxes: draw an edge. If it closes a box, the box is yours, and you move again.

noughts verify random --board examples/games/dots_and_boxes.py:DotsAndBoxes
"""


class DotsAndBoxes:
    """A position is the edges so far, X's number of boxes, and the seat to move.

    Dots are lettered row by row, so the edge "ab" is at the top left.
    """

    def __init__(self, rows=2, columns=2):
        self.dots = [
            [chr(97 + r * (columns + 1) + c) for c in range(columns + 1)] for r in range(rows + 1)
        ]
        self.boxes = []
        for r in range(rows):
            for c in range(columns):
                (a, b), (d, e) = self.dots[r][c : c + 2], self.dots[r + 1][c : c + 2]
                self.boxes.append({a + b, a + d, b + e, d + e})
        self.edges = set().union(*self.boxes)

    def start(self):
        return frozenset(), 0, "X"

    def turn(self, position):
        return position[2]

    def moves(self, position):
        return self.edges - position[0]

    def play(self, position, edge):
        drawn, score, turn = position
        drawn |= {edge}
        closed = sum(edge in box and box <= drawn for box in self.boxes)
        if closed:
            return drawn, score + closed * (turn == "X"), turn
        return drawn, score, "O" if turn == "X" else "X"

    def winner(self, position):
        drawn, score, _ = position
        if drawn != self.edges or 2 * score == len(self.boxes):
            return None
        return "X" if 2 * score > len(self.boxes) else "O"

    def show(self, position):
        drawn, score, _ = position
        lines = []
        for row, below in zip(self.dots, [*self.dots[1:], None], strict=True):
            across = (
                "--" if a + b in drawn else "  " for a, b in zip(row, [*row[1:], ""], strict=True)
            )
            lines.append("".join(dot + edge for dot, edge in zip(row, across, strict=True)))
            if below:
                lines.append(
                    "  ".join(
                        "|" if a + b in drawn else " " for a, b in zip(row, below, strict=True)
                    )
                )
        closed = sum(box <= drawn for box in self.boxes)
        return "\n".join([*lines, f"X {score}, O {closed - score}"])

    def features(self, position):
        drawn, score, turn = position
        return [*(edge in drawn for edge in sorted(self.edges)), score, turn == "X"]
