"""The transposition table: what is known about positions that were searched before.

An entry holds all 128 bits of its position's key, so no position is ever taken for another.
A full table forgets the entries that were cheapest to find, which costs only time.
"""

import numpy as np

from noughts.compiled import kernel
from noughts.games.lines.bitboards import NONE, Bits, Record, Shape, count
from noughts.support.arrays import Records

ENTRY = np.dtype([("key", Bits), ("rest", Bits)])
WAYS = 2  # the entries among which a position may be

# `rest` is the key's second word, less the top bits that the entry's place in the table
# repeats. They make room for two facts and for the work that it took to find them.
_SPARE_BITS = 12
SMALLEST = WAYS << _SPARE_BITS
_SPARE = Bits((1 << _SPARE_BITS) - 1)
_FACTS, _WORK_SHIFT = Bits(0b1111), 4
# A bit each for: draws at least, wins, loses, draws at most.
_REACHED, _MISSED = (Bits(0b0001), Bits(0b0011)), (Bits(0b1100), Bits(0b1000))

_OCTET = Bits(255)
_ODD, _OTHER_ODD = Bits(0x9E3779B97F4A7C15), Bits(0xD6E8FEB86659FD93)


@kernel
def key_of(shape: Shape, empty: Bits, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    """Two words that only positions of the same value share. The board must not be full.

    `mover` and `other` are the squares of each side's open lines. A mark on none of its side's
    is only in the way, so whose it is doesn't matter.
    """
    mover, other = mover | empty, other | empty
    if 4 * count(empty) >= 3 * shape.squares:  # later, a search seldom meets two images
        mover, other = _lowest_image(shape, mover, other)
    # Given `other`, each step can be undone, so stirring loses nothing.
    stirred = other * _ODD
    return other, (mover ^ stirred ^ stirred >> 32) * _OTHER_ODD


@kernel
def _lowest_image(shape: Shape, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    lowest = mover, other
    for symmetry in range(len(shape.images)):
        image = _image(shape, mover, symmetry), _image(shape, other, symmetry)
        if image < lowest:
            lowest = image
    return lowest


@kernel
def _image(shape: Shape, bits: Bits, symmetry: int) -> Bits:
    image, octet = NONE, 0
    while bits:
        image |= shape.images[symmetry, octet, bits & _OCTET]
        bits, octet = bits >> 8, octet + 1
    return image


@kernel
def _place(table: Records, stirred: Bits) -> np.int64:
    """The first of the entries for a key. The table's length is a power of two."""
    return np.int64((stirred >> 32) * Bits(len(table) // WAYS) >> 32) * WAYS


@kernel
def _holds(entry: Record, key: Bits, stirred: Bits) -> bool:
    holds: bool = (entry["key"] == key) & (entry["rest"] & ~_SPARE == stirred << _SPARE_BITS)
    return holds


@kernel
def recall(table: Records, key: Bits, stirred: Bits, need: int) -> tuple[bool, bool]:
    """Whether the mover is known to get `need` or more, and whether it is known not to."""
    facts, place = NONE, _place(table, stirred)
    for way in range(WAYS):
        entry = table[place + way]
        facts |= entry["rest"] * Bits(_holds(entry, key, stirred))
    reached, missed = _REACHED[need], _MISSED[need]
    return facts & reached == reached, facts & missed == missed


@kernel
def remember(
    table: Records, key: Bits, stirred: Bits, need: int, reached: bool, nodes: int
) -> None:
    facts = _REACHED[need] if reached else _MISSED[need]
    place = _place(table, stirred)
    entry = table[place]
    for way in range(WAYS):
        rival = table[place + way]
        if _holds(rival, key, stirred):
            entry = rival
            facts |= rival["rest"] & _FACTS
            break
        if rival["rest"] & _SPARE < entry["rest"] & _SPARE:
            entry = rival
    work = NONE
    while nodes:
        work, nodes = work + Bits(1), nodes >> 1
    entry["key"] = key
    entry["rest"] = stirred << _SPARE_BITS | work << _WORK_SHIFT | facts
