"""The rules, for many positions at once: what is legal, and who has won.

The functions on `Boards` are for everyone. Those on masks do the same work faster, on one
64-bit word for each side.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from noughts.games.lines.board import Board
from noughts.support.arrays import Boards, Bools, Ints, Masks


def turns(boards: Boards) -> Ints:
    """Per board: 1 if X is to move, -1 if O is."""
    return np.where(boards.sum(axis=1) == 0, 1, -1).astype(np.int8)


def results(board: Board, boards: Boards) -> Ints:
    """Per board: 1 if X has won, -1 if O has, else 0."""
    return result(board, *to_masks(boards))


def legal_squares(board: Board, boards: Boards) -> Bools:
    """Per board and square: whether it may be played. In a finished game none may."""
    return unpack(board, legal(board, *to_masks(boards)))


def landing_squares(board: Board, boards: Boards) -> Ints:
    """Per board and column: the square that a mark falls to, or -1 if the column is full."""
    free = (boards == 0).reshape(-1, board.rows, board.columns).sum(axis=1)
    return np.where(free > 0, (free - 1) * board.columns + np.arange(board.columns), -1)


def after(boards: Boards, squares: Ints) -> Boards:
    """The boards after the side to move has taken one square in each."""
    played = boards.copy()
    played[np.arange(len(boards)), squares] = turns(boards)
    return played


def positions_of(board: Board, line: Sequence[int]) -> Boards:
    """The boards of a game, from the empty one on. Its squares count from 1."""
    boards = np.zeros((len(line) + 1, board.squares), dtype=np.int8)
    for ply, square in enumerate(line):
        boards[ply + 1 :, square - 1] = (-1) ** ply
    return boards


def to_masks(boards: Boards) -> tuple[Masks, Masks]:
    """The squares of X, and those of O."""
    return pack(boards == 1), pack(boards == -1)


def to_boards(board: Board, x: Masks, o: Masks) -> Boards:
    return unpack(board, x).view(np.int8) - unpack(board, o).view(np.int8)


def pack(marked: Bools) -> Masks:
    """Each row of squares as a mask."""
    bits = np.zeros(
        (len(marked), 64), dtype=np.bool_
    )  # whole words pack far faster than short rows
    bits[:, : marked.shape[1]] = marked
    return np.packbits(bits, bitorder="little").view("<u8")


def unpack(board: Board, masks: Masks) -> Bools:
    """Each mask as a row of squares."""
    octets = np.ascontiguousarray(masks, dtype="<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=board.squares, bitorder="little").view(np.bool_)


def movers_first(x: Masks, o: Masks) -> tuple[Masks, Masks]:
    """The squares of the side to move, and those of the other."""
    x_moves = np.bitwise_count(x) == np.bitwise_count(o)
    return np.where(x_moves, x, o), np.where(x_moves, o, x)


def line_worth(board: Board) -> int:
    """The result for the side that completes a line."""
    return -1 if board.misere else 1


def result(board: Board, x: Masks, o: Masks) -> Ints:
    """1 if X has won, -1 if O has, else 0."""
    lines = has_line(board, x).view(np.int8) - has_line(board, o).view(np.int8)
    return line_worth(board) * lines


def result_at_ply(board: Board, x: Masks, o: Masks, ply: int) -> Ints:
    """`result`, sooner, for positions that games reach: only the last mover can have a line."""
    if ply < 2 * board.line - 1:
        return np.zeros(len(x), dtype=np.int8)
    side, marks = (1, x) if ply % 2 else (-1, o)
    return side * line_worth(board) * has_line(board, marks).view(np.int8)


def legal(board: Board, x: Masks, o: Masks) -> Masks:
    """The squares that may be played."""
    return open_squares(board, x | o) * ~(has_line(board, x) | has_line(board, o))


def open_squares(board: Board, taken: Masks) -> Masks:
    """The squares that may be played if the game is not over."""
    everywhere = (1 << board.squares) - 1
    free = ~taken & np.uint64(everywhere)
    if not board.gravity:
        return free
    bottom_row = everywhere ^ everywhere >> board.columns
    supported: Masks = taken >> np.uint64(board.columns) | np.uint64(bottom_row)
    return free & supported


def has_line(board: Board, marks: Masks) -> Bools:
    found = np.zeros_like(marks)
    for starts, steps in _directions(board):
        runs = marks & starts
        for step in steps[1:]:
            runs &= marks >> step
        found |= runs
    return found.astype(np.bool_)


def completing(board: Board, marks: Masks) -> Masks:
    """The squares, free or not, on which one more mark would make a line."""
    found = np.zeros_like(marks)
    for starts, steps in _directions(board):
        for gap in steps:
            runs = np.full_like(marks, starts)
            for step in steps[steps != gap]:
                runs &= marks >> step
            found |= runs << gap
    return found


@lru_cache
def _directions(board: Board) -> list[tuple[np.uint64, Masks]]:
    """For each way that a line can run: where one can start, and its squares' offsets."""
    starts: dict[tuple[int, ...], int] = {}
    for run in board.line_squares():
        steps = tuple(square - run[0] for square in run)
        starts[steps] = starts.get(steps, 0) | 1 << run[0]
    return [(np.uint64(mask), np.array(steps, dtype=np.uint64)) for steps, mask in starts.items()]
