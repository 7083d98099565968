"""A pairing strategy for O on 5×5 with five in a row, after Hales and Jewett.

Every line holds both squares of one pair. O answers each X with its partner, so X never gets a
whole pair, and so never a line.

    noughts verify examples/pairing.py:move --board 5x5x5 --seat O --deterministic
"""

PAIRS = [(1, 2), (3, 8), (4, 24), (5, 20), (6, 11), (7, 19)]
PAIRS += [(9, 10), (12, 22), (14, 15), (16, 18), (17, 21), (23, 25)]
PARTNERS = [(a - 1, b - 1) for pair in PAIRS for a, b in (pair, pair[::-1])]

SLIP = "O..XOOO.XOXXX.X.X.XXOOXOO"


def move(board: str) -> int:
    """The square to play, counted from 0, on a board such as "XO.X....................."."""
    for square, partner in PARTNERS:
        if board[square] == "X" and board[partner] == ".":
            return partner
    return board.index(".")


def slipping(board: str) -> int:
    """The same, but for one position in eight million. No number of test games would show it."""
    return board.index(".") if board == SLIP else move(board)
