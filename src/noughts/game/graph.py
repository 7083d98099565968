"""The whole game, enumerated once, as a graph held in arrays."""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from noughts.compiled import compiled
from noughts.game.board import O_SHIFT, STANDARD, X_MASK, Board
from noughts.support.arrays import Boards, Bools, Ints

Scalar = TypeVar("Scalar", bound=np.generic)


class Graph(NamedTuple):
    """Positions sorted by ply and then by code, so that a move always leads to a later one.

    Position 0 is the empty board. The moves of position p are `first[p]` up to `first[p + 1]`,
    in the order of their squares, and a finished game has none.
    """

    shape: Ints  # rows, columns, line
    ply_start: Ints  # per ply, and one more: the first position with that many marks
    code: Ints  # per position
    turn: Ints  # per position: 1 if X is to move, -1 if O is
    result: Ints  # per position: 1 if X has won, -1 if O has, else 0
    first: Ints  # per position, and one more
    square: Ints  # per move, counted from 0
    child: Ints  # per move: the position that it leads to

    @property
    def board(self) -> Board:
        rows, columns, line = self.shape.tolist()
        return Board(rows=rows, columns=columns, line=line)

    @property
    def playable(self) -> Bools:
        """Per position: whether there is a move to make."""
        return self.first[1:] > self.first[:-1]

    @property
    def wins(self) -> Bools:
        """Per move: whether it wins at once."""
        winning: Bools = self.result[self.child] != 0
        return winning

    def unsigned(self) -> "Graph":
        """The same graph for a hot loop, which then needn't check for negative indices."""
        return self._replace(first=self.first.view(np.uint32), child=self.child.view(np.uint32))

    def moves(self, position: int) -> range:
        return range(self.first[position], self.first[position + 1])

    def per_move(self, per_position: NDArray[Scalar]) -> NDArray[Scalar]:
        """Each position's entry, repeated for each of its moves."""
        return np.repeat(per_position, np.diff(self.first))

    def any_move(self, per_move: Bools) -> Bools:
        """Per position: whether any of its moves is marked."""
        marked = np.zeros(len(self.code), dtype=np.bool_)
        playable = self.playable
        marked[playable] = np.logical_or.reduceat(per_move, self.first[:-1][playable])
        return marked

    def parent(self, moves: Ints) -> Ints:
        return np.searchsorted(self.first, moves, side="right") - 1

    def find(self, codes: Ints) -> Ints:
        """The position with each code, or -1 where no game reaches it."""
        found = np.full(len(codes), -1, dtype=np.int32)
        plies = np.bitwise_count(codes)
        for ply, (start, stop) in enumerate(zip(self.ply_start, self.ply_start[1:], strict=False)):
            wanted = np.flatnonzero(plies == ply)
            places = start + np.searchsorted(self.code[start:stop], codes[wanted])
            places = np.minimum(places, stop - 1)
            found[wanted] = np.where(self.code[places] == codes[wanted], places, -1)
        return found

    def boards(self, positions: Ints) -> Boards:
        """These positions, a square at a time."""
        codes, squares = self.code[positions, None], np.arange(self.board.squares)
        return ((codes >> squares & 1) - (codes >> squares + O_SHIFT & 1)).astype(np.int8)

    def locate(self, boards: Boards) -> Ints:
        """The position of each board, or -1 where no game reaches it."""
        bits = 1 << np.arange(self.board.squares)
        return self.find((boards == 1) @ bits | (boards == -1) @ bits << O_SHIFT)

    def find_moves(self, positions: Ints, squares: Ints) -> Ints:
        """The move to each square from each position, or -1 where there is none."""
        codes, bit = self.code[positions], 1 << squares.astype(np.int64)
        free = ~(codes | codes >> O_SHIFT) & ((1 << self.board.squares) - 1)
        legal = (positions >= 0) & self.playable[positions] & (free & bit != 0)
        return np.where(legal, self.first[positions] + np.bitwise_count(free & (bit - 1)), -1)

    def follow(self, squares: list[int]) -> list[int]:
        """The moves of a game that is given as squares counted from 1."""
        moves, position = [], 0
        for square in squares:
            moves.append(next(m for m in self.moves(position) if self.square[m] == square - 1))
            position = self.child[moves[-1]]
        return moves


@lru_cache(maxsize=2)
def graph_of(board: Board = STANDARD) -> Graph:
    """The graph of a board, built the first time that it is asked for."""
    return build_graph(board)


def build_graph(board: Board) -> Graph:
    has_line = board.has_line()
    masks = np.arange(1 << board.squares)
    ternary = sum((masks >> square & 1) * 3**square for square in range(board.squares))
    # A slot for every filling of the board makes finding a position one lookup.
    slots = np.zeros(3**board.squares, dtype=np.int32)

    layers = [np.zeros(1, dtype=np.int64)]
    for ply in range(board.squares):
        layer = _next_layer(layers[-1], ply, board.squares, has_line, np.asarray(ternary), slots)
        if len(layer):
            layers.append(np.sort(layer))

    sizes = [len(layer) for layer in layers]
    code = np.concatenate(layers)
    turn = np.repeat((-1) ** np.arange(len(sizes)), sizes).astype(np.int8)
    result = has_line[code & X_MASK].astype(np.int8) - has_line[code >> O_SHIFT]
    move_counts = np.where(result == 0, board.squares - np.bitwise_count(code), 0)
    first = np.concatenate([[0], np.cumsum(move_counts, dtype=np.int64)]).astype(np.int32)
    square, child = _link(code, turn, first, np.asarray(ternary), slots)

    shape = np.array([board.rows, board.columns, board.line])
    graph = Graph(shape, np.cumsum([0, *sizes]), code, turn, result, first, square, child)
    for array in graph:
        array.flags.writeable = False
    return graph


@compiled
def _slot(code: int, ternary: Ints) -> int:
    return int(ternary[code & X_MASK] + 2 * ternary[code >> O_SHIFT])


@compiled
def _next_layer(
    layer: Ints, ply: int, squares: int, has_line: Bools, ternary: Ints, seen: Ints
) -> Ints:
    """The codes of the positions that are one move on from `layer`."""
    found = np.empty(len(layer) * (squares - ply), dtype=np.int64)
    count = 0
    for code in layer:
        x, o = code & X_MASK, code >> O_SHIFT
        if has_line[x] or has_line[o]:
            continue
        for square in range(squares):
            if not (x | o) >> square & 1:
                after = code | 1 << (square + ply % 2 * O_SHIFT)
                if not seen[_slot(after, ternary)]:
                    seen[_slot(after, ternary)] = 1
                    found[count] = after
                    count += 1
    return found[:count]


@compiled
def _link(code: Ints, turn: Ints, first: Ints, ternary: Ints, slots: Ints) -> tuple[Ints, Ints]:
    """Each move's square and child."""
    for position in range(len(code)):
        slots[_slot(code[position], ternary)] = position
    squares = np.empty(first[-1], dtype=np.int8)
    child = np.empty(first[-1], dtype=np.int32)
    for position in range(len(code)):
        taken = code[position] | code[position] >> O_SHIFT
        shift = 0 if turn[position] == 1 else O_SHIFT
        square = 0
        for move in range(first[position], first[position + 1]):
            while taken >> square & 1:
                square += 1
            squares[move] = square
            child[move] = slots[_slot(code[position] | 1 << (square + shift), ternary)]
            square += 1
    return squares, child
