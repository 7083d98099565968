"""A hash table of positions for compiled code. Keys are whole, so none is taken for another."""

from typing import Any, NamedTuple

import numpy as np

from noughts.compiled import kernel
from noughts.games.lines.bitboards import NONE, ONE, Bits
from noughts.support.arrays import Ints, Masks, Records

_ODD, _OTHER_ODD = Bits(0x9E3779B97F4A7C15), Bits(0xD6E8FEB86659FD93)
_LOW_HALF = Bits((1 << 32) - 1)


class PositionTable(NamedTuple):
    entries: Records  # in the order of their adding, with the fields `mover`, `other` and any more
    slots: Masks  # half of the hash, and the entry's number from 1
    size: Ints  # shape (1,): the entries in use


def new_table(dtype: np.dtype[Any]) -> PositionTable:
    return PositionTable(np.zeros(1, dtype), np.zeros(2, Bits), np.zeros(1, np.int64))


def in_use(table: PositionTable) -> Records:
    return table.entries[: table.size[0]]


def with_room(table: PositionTable, more: int) -> PositionTable:
    """This table or a larger copy, since compiled code can't enlarge it."""
    wanted = int(table.size[0]) + more
    return table if wanted <= len(table.entries) else table_of(in_use(table), wanted)


def table_of(entries: Records, room: int) -> PositionTable:
    room = 1 << (max(room, 1) - 1).bit_length()
    size = np.array([len(entries)], np.int64)
    table = PositionTable(np.zeros(room, entries.dtype), np.zeros(2 * room, Bits), size)
    table.entries[: len(entries)] = entries
    _fill_slots(table)
    return table


@kernel
def index_of(table: PositionTable, mover: Bits, other: Bits) -> int:
    """The number of its entry, or -1."""
    return int(np.int64(table.slots[_find(table, mover, other)[0]] & _LOW_HALF)) - 1


@kernel
def add(table: PositionTable, mover: Bits, other: Bits) -> int:
    """The position must be new, and there must be room."""
    number: int = table.size[0]
    table.entries[number]["mover"], table.entries[number]["other"] = mover, other
    table.size[0] += 1
    _enter(table, number)
    return number


@kernel
def truncate(table: PositionTable, size: int) -> None:
    """Taken out in the reverse of their order, entries leave the table just as it was."""
    while table.size[0] > size:
        table.size[0] -= 1
        entry = table.entries[table.size[0]]
        table.slots[_find(table, entry["mover"], entry["other"])[0]] = NONE


@kernel
def _fill_slots(table: PositionTable) -> None:
    for number in range(table.size[0]):
        _enter(table, number)


@kernel
def _enter(table: PositionTable, number: int) -> None:
    slot, tag = _find(table, table.entries[number]["mover"], table.entries[number]["other"])
    table.slots[slot] = tag | Bits(number + 1)


@kernel
def _find(table: PositionTable, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    """The slot that holds a position, or else a free one, and the half of its hash kept there."""
    stirred = other * _ODD
    code = (mover ^ stirred ^ stirred >> 32) * _OTHER_ODD
    last, tag = Bits(len(table.slots) - 1), code << 32
    slot = (code >> 32) * (last + ONE) >> 32
    while table.slots[slot]:
        held = table.slots[slot]
        if held & ~_LOW_HALF == tag:
            entry = table.entries[(held & _LOW_HALF) - ONE]
            if entry["mover"] == mover and entry["other"] == other:
                break
        slot = slot + ONE & last
    return slot, tag
