"""Positions a ply at a time: the step that builds a whole graph, or any part of one."""

from typing import NamedTuple

import numpy as np

from noughts.compiled import compiled
from noughts.support.arrays import Ints, Masks


class Layer(NamedTuple):
    """Distinct positions with the same number of marks, sorted by O's mask and then by X's."""

    x: Masks
    o: Masks


class Links(NamedTuple):
    """The moves from one layer to the next, by position and then by square."""

    counts: Ints  # per position
    square: Ints  # per move
    child: Ints  # per move: its place in the next layer


def empty_board() -> Layer:
    return Layer(np.zeros(1, dtype=np.uint64), np.zeros(1, dtype=np.uint64))


def advance(layer: Layer, ply: int, moves: Masks) -> tuple[Links, Layer]:
    """Play every square of `moves`, which has one mask for each position."""
    counts = np.bitwise_count(moves)
    first = np.cumsum(counts, dtype=np.int64) - counts
    total = int(counts.sum(dtype=np.int64))
    # Room for a new position from every move. The pages that stay untouched cost no memory.
    x, o = np.empty(total, dtype=np.uint64), np.empty(total, dtype=np.uint64)
    square, child = np.empty(total, dtype=np.int8), np.empty(total, dtype=np.int32)
    squares = int(np.bitwise_or.reduce(moves, initial=0)).bit_length()
    size = _merge(layer, moves, squares, ply % 2 == 0, first, Layer(x, o), square, child)
    return Links(counts, square, child), Layer(x[:size], o[:size])


@compiled
def _merge(
    layer: Layer,
    moves: Masks,
    squares: int,
    x_moves: bool,
    next_move: Ints,
    found: Layer,
    square: Ints,
    child: Ints,
) -> int:
    """Adding one square to sorted positions leaves them sorted, so merge a list for each square."""
    end, nothing = ~np.uint64(0), np.uint64(0)
    parent = np.full(squares, -1)
    # Each list's next position. They start level with `x` and `o`, so that all step forward.
    head_x, head_o = np.zeros(squares, dtype=np.uint64), np.zeros(squares, dtype=np.uint64)
    x, o, size = nothing, nothing, 0
    while True:
        level = nothing
        for s in range(squares):
            level |= np.uint64((head_x[s] == x) & (head_o[s] == o)) << np.uint64(s)
        while level:
            bit = level & (~level + np.uint64(1))
            level ^= bit
            s = _SQUARE_OF_BIT[bit * _DE_BRUIJN >> np.uint64(58)]
            p = parent[s]
            if p >= 0:
                square[next_move[p]], child[next_move[p]] = s, size - 1
                next_move[p] += 1
            p += 1
            while p < len(moves) and not moves[p] & bit:
                p += 1
            parent[s] = p
            if p == len(moves):
                head_x[s] = head_o[s] = end
            else:
                head_x[s] = layer.x[p] | (bit if x_moves else nothing)
                head_o[s] = layer.o[p] | (nothing if x_moves else bit)
        x = o = end
        for s in range(squares):
            o = min(o, head_o[s])
        if o == end:
            return size
        for s in range(squares):
            x = min(x, head_x[s] if head_o[s] == o else end)
        found.x[size], found.o[size] = x, o
        size += 1


# Multiplying a single bit by a de Bruijn sequence puts a different number in the top six bits.
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_SQUARE_OF_BIT = np.argsort(_DE_BRUIJN << np.arange(64, dtype=np.uint64) >> np.uint64(58))
