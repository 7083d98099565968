"""A Connect Four bot that looks four plies ahead, as many first bots do.

noughts verify examples/four_plies.py:move --board connect4
"""

ROWS, COLUMNS, DEPTH, WIN = 6, 7, 4, 1000
CENTRE_FIRST = [3, 2, 4, 1, 5, 0, 6]
WINDOWS = [
    [(row + i * down) * COLUMNS + column + i * right for i in range(4)]
    for row in range(ROWS)
    for column in range(COLUMNS)
    for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
    if row + 3 * down < ROWS and 0 <= column + 3 * right < COLUMNS
]
THROUGH = [[window for window in WINDOWS if square in window] for square in range(ROWS * COLUMNS)]


def move(board: str) -> int:
    """The column to play, counted from 0. The board is 42 of X, O and ".", top row first."""
    mine, theirs = "XO" if board.count("X") == board.count("O") else "OX"
    return search(list(board), mine, theirs, DEPTH, -2 * WIN, 2 * WIN)[1]


def search(cells, mine, theirs, depth, alpha, beta):
    """Negamax with alpha-beta pruning: the score for the side to move, and its best column."""
    columns = [column for column in CENTRE_FIRST if cells[column] == "."]
    if not columns:
        return 0, None
    if depth == 0:
        return promise(cells, mine, theirs) - promise(cells, theirs, mine), None
    best = columns[0]
    for column in columns:
        square = max(s for s in range(column, ROWS * COLUMNS, COLUMNS) if cells[s] == ".")
        cells[square] = mine
        if any(all(cells[s] == mine for s in window) for window in THROUGH[square]):
            score = WIN + depth
        else:
            score = -search(cells, theirs, mine, depth - 1, -beta, -alpha)[0]
        cells[square] = "."
        if score > alpha:
            alpha, best = score, column
        if alpha >= beta:
            break
    return alpha, best


def promise(cells, mine, theirs):
    """More for each line that is still open, and most for one that is nearly full."""
    lines = ([cells[square] for square in window] for window in WINDOWS)
    return sum((0, 1, 3, 9)[line.count(mine)] for line in lines if theirs not in line)
