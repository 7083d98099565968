"""A board's geometry, laid out for compiled code."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from noughts.game.board import Board
from noughts.game.symmetry import symmetries
from noughts.support.arrays import Ints, Masks

# A set of squares (a bitboard): bit 0 is the top left square, and the rows follow one another.
Bits: TypeAlias = np.uint64

DIRECTIONS = 4


class Shape(NamedTuple):
    squares: int
    columns: int
    line: int
    gravity: bool
    misere: bool
    everywhere: Bits
    floor: Bits  # the squares that need no mark under them: without gravity, all
    even_rows: Bits  # the top row, and every second one below it
    steps: tuple[int, ...]  # per direction: how many bits lie between neighbours
    starts: tuple[Bits, ...]  # per direction: the squares at which a line can start
    lines: Masks
    lines_through: Masks  # a row for each square, which a zero ends
    images: Masks  # per symmetry but the identity, and per square: where it goes
    centre_first: Ints  # the squares, those on the most lines first


@lru_cache
def shape_of(board: Board) -> Shape:
    gravity = board.gravity and board.rows > 1
    rows = [sum(row) for row in board.in_rows([1 << square for square in range(board.squares)])]

    starts: dict[int, int] = {}
    for first, second, *_ in board.line_squares():
        starts[second - first] = starts.get(second - first, 0) | 1 << first
    unused = [0] * (DIRECTIONS - len(starts))  # one type for all boards, so one compilation

    lines = board.lines()
    through = [[line for line in lines if line >> square & 1] for square in range(board.squares)]
    width = max(map(len, through)) + 1

    return Shape(
        squares=board.squares,
        columns=board.columns,
        line=board.line,
        gravity=gravity,
        misere=board.misere,
        everywhere=Bits(sum(rows)),
        floor=Bits(rows[-1] if gravity else sum(rows)),
        even_rows=Bits(sum(rows[::2])),
        steps=(*starts, *unused),
        starts=tuple(map(Bits, [*starts.values(), *unused])),
        lines=np.array(lines, dtype=Bits),
        lines_through=np.array([row + [0] * (width - len(row)) for row in through], dtype=Bits),
        images=Bits(1) << np.ascontiguousarray(symmetries(board)[1:], dtype=Bits),
        centre_first=np.argsort([-len(row) for row in through], kind="stable"),
    )
