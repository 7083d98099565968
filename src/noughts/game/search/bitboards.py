"""The rules on sets of squares, where one shift looks along every line of a direction at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.compiled import kernel
from noughts.game.search.shape import Bits, ByDirection, Shape
from noughts.randomness import Rng
from noughts.randomness import below as draw_below
from noughts.support.arrays import Masks

# numba would turn a sum of signed and unsigned words into a float, so constants are unsigned.
NONE, ONE = Bits(0), Bits(1)
_PAIRS, _NIBBLES = Bits(0x5555555555555555), Bits(0x3333333333333333)
_BYTES, _SUM = Bits(0x0F0F0F0F0F0F0F0F), Bits(0x0101010101010101)


@kernel
def count(bits: Bits) -> int:
    """The compiler knows this pattern, and makes one instruction of it."""
    bits -= bits >> 1 & _PAIRS
    bits = (bits & _NIBBLES) + (bits >> 2 & _NIBBLES)
    return np.int64((bits + (bits >> 4) & _BYTES) * _SUM >> 56)  # type: ignore[return-value]


@kernel
def first(bits: Bits) -> Bits:
    """The first of the squares, reading from the top left."""
    return bits & ~(bits - ONE)


@kernel
def square_of(bit: Bits) -> int:
    return count(bit - ONE)


@kernel
def any_of(bits: Bits, rng: Rng) -> Bits:
    """One of the squares, each equally likely."""
    for _ in range(draw_below(rng, count(bits))):
        bits &= bits - ONE
    return first(bits)


@kernel
def best_of(bits: Bits, ratings: NDArray[Any]) -> Bits:
    """Those of the squares, of which there must be some, that tie for the highest rating."""
    best = first(bits)
    top, bits = ratings[square_of(best)], bits ^ best
    while bits:
        bit = first(bits)
        rating, bits = ratings[square_of(bit)], bits ^ bit
        if rating >= top:
            best, top = bit | (best if rating == top else NONE), rating
    return best


@kernel
def empty_squares(shape: Shape, taken: Bits) -> Bits:
    return shape.everywhere & ~taken


@kernel
def playable(shape: Shape, empty: Bits) -> Bits:
    return empty & (shape.floor | ~empty >> shape.columns % 64)


@kernel
def above(shape: Shape, bits: Bits) -> Bits:
    """Every square that is higher in its column than one of these. For boards with gravity."""
    shift = shape.columns
    bits >>= shift
    while shift < shape.squares:
        bits |= bits >> shift
        shift *= 2
    return bits


@kernel
def below(shape: Shape, bits: Bits) -> Bits:
    shift = shape.columns
    bits <<= shift
    while shift < shape.squares:
        bits |= bits << shift
        shift *= 2
    return bits & shape.everywhere


@kernel
def line_starts(shape: Shape, bits: Bits) -> ByDirection:
    """The first square of each line that lies within `bits`."""
    a = b = c = d = bits
    strides, i = shape.strides, 0
    while strides[i, 0]:
        a &= a >> strides[i, 0]
        b &= b >> strides[i, 1]
        c &= c >> strides[i, 2]
        d &= d >> strides[i, 3]
        i += 1
    return a & shape.starts[0], b & shape.starts[1], c & shape.starts[2], d & shape.starts[3]


@kernel
def on_lines(shape: Shape, bits: Bits) -> Bits:
    """The squares of all lines that lie within `bits`."""
    a, b, c, d = line_starts(shape, bits)
    strides, i = shape.strides, 0
    while strides[i, 0]:
        a |= a << strides[i, 0]
        b |= b << strides[i, 1]
        c |= c << strides[i, 2]
        d |= d << strides[i, 3]
        i += 1
    return a | b | c | d


@kernel
def threats(lines: Masks, marks: Bits) -> Bits:
    """The squares, empty or not, on which one more mark would complete one of these lines."""
    found = NONE
    for i in range(len(lines)):
        gaps = lines[i] & ~marks
        found |= NONE if gaps & gaps - ONE else gaps
    return found


@kernel
def safe_moves(shape: Shape, empty: Bits, dangers: Bits) -> Bits:
    """The moves that don't lose at once, for a mover who can't win at once.

    `dangers` are the other side's threats or, under misère, the mover's own.
    """
    moves = playable(shape, empty)
    if shape.misere:
        return moves & ~dangers
    blocks = moves & dangers
    if blocks != first(blocks):
        return NONE
    moves = blocks or moves
    return moves & ~(dangers << shape.columns) if shape.gravity else moves
