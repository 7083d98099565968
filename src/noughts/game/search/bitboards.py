"""The rules on sets of squares, where one shift looks along every line of a direction at once."""

import numpy as np

from noughts.compiled import kernel
from noughts.game.search.shape import DIRECTIONS, Bits, Shape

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
def line_starts(shape: Shape, bits: Bits, direction: int) -> Bits:
    """The first square of each line in this direction that lies within `bits`."""
    found = bits & shape.starts[direction]
    for _ in range(1, shape.line):
        bits >>= shape.steps[direction]
        found &= bits
    return found


@kernel
def _whole_lines(shape: Shape, starts: Bits, direction: int) -> Bits:
    for _ in range(1, shape.line):
        starts |= starts << shape.steps[direction]
    return starts


@kernel
def on_lines(shape: Shape, bits: Bits) -> Bits:
    """The squares of all lines that lie within `bits`."""
    found = NONE
    for direction in range(DIRECTIONS):
        found |= _whole_lines(shape, line_starts(shape, bits, direction), direction)
    return found


@kernel
def threats(shape: Shape, marks: Bits, empty: Bits) -> Bits:
    """The empty squares, playable or not, on which one more mark would complete a line."""
    found = NONE
    for direction in range(DIRECTIONS):
        one_gap_at_most = shape.starts[direction]
        no_gap, shifted = one_gap_at_most & marks, marks
        for _ in range(1, shape.line):
            shifted >>= shape.steps[direction]
            one_gap_at_most = one_gap_at_most & shifted | no_gap
            no_gap &= shifted
        found |= _whole_lines(shape, one_gap_at_most, direction)
    return found & empty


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


@kernel
def dangers_to(shape: Shape, mover: Bits, other: Bits) -> Bits:
    """The squares whose line would lose the game for the mover."""
    return threats(shape, mover if shape.misere else other, empty_squares(shape, mover | other))
