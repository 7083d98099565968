"""A board's geometry, laid out for compiled code."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noughts.game.board import Board
from noughts.game.symmetry import symmetries
from noughts.support.arrays import Ints, Masks

# A set of squares (a bitboard): bit 0 is the top left square, and the rows follow one another.
Bits: TypeAlias = np.uint64
# One set for each direction in which a line can run.
ByDirection: TypeAlias = tuple[Bits, Bits, Bits, Bits]
Record: TypeAlias = Any  # one element of an array of `Records`


class Shape(NamedTuple):
    squares: int
    columns: int
    line: int
    gravity: bool
    misere: bool
    everywhere: Bits
    floor: Bits  # the squares that need no mark under them: without gravity, all
    even_rows: Bits  # the top row, and every second one below it
    starts: tuple[Bits, ...]  # per direction: the squares at which a line can start
    strides: Masks  # per direction: shifts that grow a square into a line. Zeros end the rows
    lines: Masks
    lines_through: Masks  # a row for each square, filled up with zeros
    images: Masks  # per symmetry but the identity, and per byte of a set: that byte's image
    centre_first: Ints  # the squares, those on the most lines first


@lru_cache
def shape_of(board: Board) -> Shape:
    gravity = board.gravity and board.rows > 1
    rows = [sum(row) for row in board.in_rows([1 << square for square in range(board.squares)])]

    starts: dict[int, int] = {}
    for first, second, *_ in board.line_squares():
        starts[second - first] = starts.get(second - first, 0) | 1 << first
    unused = [0] * (4 - len(starts))  # one type for all boards, so one compilation

    lines = board.lines()
    through = [[line for line in lines if line >> square & 1] for square in range(board.squares)]
    width = max(map(len, through)) // 16 * 16 + 16

    return Shape(
        squares=board.squares,
        columns=board.columns,
        line=board.line,
        gravity=gravity,
        misere=board.misere,
        everywhere=Bits(sum(rows)),
        floor=Bits(rows[-1] if gravity else sum(rows)),
        even_rows=Bits(sum(rows[::2])),
        starts=tuple(map(Bits, [*starts.values(), *unused])),
        strides=np.outer([*_doublings(board.line), 0], [*starts, *unused]).astype(Bits),
        lines=np.array(lines, dtype=Bits),
        lines_through=np.array([row + [0] * (width - len(row)) for row in through], dtype=Bits),
        images=_images(board),
        centre_first=np.argsort([-len(row) for row in through], kind="stable"),
    )


def _doublings(line: int) -> list[int]:
    """How much a run of one square grows each time that it doubles, up to the line's length."""
    return [min(1 << i, line - (1 << i)) for i in range((line - 1).bit_length())]


def _images(board: Board) -> Masks:
    moved = symmetries(board)[1:].astype(Bits)
    bits = np.pad(Bits(1) << moved, ((0, 0), (0, 64 - board.squares))).reshape(-1, 8, 8)
    in_byte = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little")
    return (bits @ in_byte).astype(Bits)
