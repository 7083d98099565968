"""The whole game, enumerated once, as a graph held in arrays."""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from noughts.compiled import compiled, kernel
from noughts.games.lines import rules
from noughts.games.lines.board import STANDARD, Board, encode, o_shift
from noughts.games.lines.listing import (
    MOST_POSITIONS,
    Links,
    advance,
    check_enumerable,
    empty_board,
    too_large,
)
from noughts.support.arrays import Boards, Bools, Ints, Masks

Scalar = TypeVar("Scalar", bound=np.generic)


class Graph(NamedTuple):
    """Positions sorted by ply and then by code, so that a move always leads to a later one.

    Position 0 is the empty board. The moves of position p are `first[p]` up to `first[p + 1]`,
    in the order of their squares, and a finished game has none. A subgraph, of the positions that
    one agent can reach, has only the moves that may be played, and no codes.
    """

    shape: Ints  # rows, columns, line
    variant: Bools  # gravity, misère
    ply_start: Ints  # per ply, and one more: the first position with that many marks
    code: Ints  # per position
    turn: Ints  # per position: 1 if X is to move, -1 if O is
    result: Ints  # per position: 1 if X has won, -1 if O has, else 0
    first: Ints  # per position, and one more
    square: Ints  # per move, counted from 0
    child: Ints  # per move: the position that it leads to

    @property
    def board(self) -> Board:
        return _board(*self.shape.tolist(), *self.variant.tolist())

    @property
    def playable(self) -> Bools:
        """Per position: whether there is a move to make."""
        return self.first[1:] > self.first[:-1]

    @property
    def wins(self) -> Bools:
        """Per move: whether it wins at once."""
        winning: Bools = (-self.turn * self.result > 0)[self.child]
        return winning

    def unsigned(self) -> "Graph":
        """The same graph for a hot loop, which then needn't check for negative indices."""
        return self._replace(first=self.first.view(np.uint32), child=self.child.view(np.uint32))

    def moves(self, position: int) -> range:
        return range(self.first[position], self.first[position + 1])

    def moves_of(self, positions: Ints) -> Ints:
        """The moves of all these positions, one position after another."""
        counts = self.first[positions + 1] - self.first[positions]
        offsets = np.repeat(self.first[positions] - (np.cumsum(counts) - counts), counts)
        moves: Ints = offsets + np.arange(len(offsets))
        return moves

    def per_move(self, per_position: NDArray[Scalar]) -> NDArray[Scalar]:
        """Each position's entry, repeated for each of its moves."""
        return np.repeat(per_position, np.diff(self.first))

    def any_move(self, per_move: Bools) -> Bools:
        """Per position: whether any of its moves is marked."""
        return _any_move(self, per_move)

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

    def position_of(self, text: str) -> int:
        """The position of a board such as `XO..X....`, which some game must reach."""
        code = encode(text)
        start, stop = self.ply_start[code.bit_count() :][:2]
        return int(start + np.searchsorted(self.code[start:stop], code))

    def masks(self, positions: Ints | slice = slice(None)) -> tuple[Masks, Masks]:
        """The squares of X in these positions, and those of O."""
        codes, shift = self.code[positions].view(np.uint64), o_shift(self.board.squares)
        return codes & np.uint64((1 << shift) - 1), codes >> np.uint64(shift)

    def boards(self, positions: Ints) -> Boards:
        """These positions, a square at a time."""
        return rules.to_boards(self.board, *self.masks(positions))

    def locate(self, boards: Boards) -> Ints:
        """The position of each board, or -1 where no game reaches it."""
        return self.find(codes_of(self.board, *rules.to_masks(boards)))

    def find_moves(self, positions: Ints, squares: Ints) -> Ints:
        """The move to each square from each position, or -1 where there is none."""
        x, o = self.masks(positions)
        offered, bit = rules.open_squares(self.board, x | o), 1 << squares.astype(np.uint64)
        legal = (positions >= 0) & self.playable[positions] & (offered & bit != 0)
        return np.where(legal, self.first[positions] + np.bitwise_count(offered & (bit - 1)), -1)

    def follow(self, squares: list[int]) -> list[int]:
        """The moves of a game that is given as squares counted from 1."""
        moves, position = [], 0
        for square in squares:
            moves.append(next(m for m in self.moves(position) if self.square[m] == square - 1))
            position = self.child[moves[-1]]
        return moves


@kernel
def moves_from(graph: Graph, position: int) -> range:
    """`Graph.moves` for a hot loop, which needn't check unsigned indices for being negative."""
    return range(np.uint32(graph.first[position]), np.uint32(graph.first[position + 1]))


@compiled
def _any_move(graph: Graph, per_move: Bools) -> Bools:
    marked = np.zeros(len(graph.code), dtype=np.bool_)
    for position in range(len(marked)):
        for move in moves_from(graph, position):
            marked[position] |= per_move[move]
    return marked


@lru_cache
def _board(rows: int, columns: int, line: int, gravity: bool, misere: bool) -> Board:
    return Board(rows=rows, columns=columns, line=line, gravity=gravity, misere=misere)


@lru_cache(maxsize=2)
def graph_of(board: Board = STANDARD) -> Graph:
    """The graph of a board, built the first time that it is asked for."""
    return build_graph(board)


def build_graph(board: Board) -> Graph:
    check_enumerable(board)
    codes, results = [], []
    links: list[Links] = []
    layer = empty_board()
    while len(layer.x):
        codes.append(codes_of(board, *layer))
        if sum(map(len, codes)) > MOST_POSITIONS:  # the estimate is from a sample
            raise too_large(board)
        results.append(rules.result_at_ply(board, *layer, len(links)))
        moves = rules.open_squares(board, layer.x | layer.o) * (results[-1] == 0)
        link, layer = advance(layer, len(links), moves)
        links.append(link)
    return join_layers(board, np.concatenate(codes), results, links)


def codes_of(board: Board, x: Masks, o: Masks) -> Ints:
    return (x | o << np.uint64(o_shift(board.squares))).view(np.int64)


def join_layers(board: Board, code: Ints, results: list[Ints], links: list[Links]) -> Graph:
    """One graph from the positions of each ply and the moves that leave them."""
    sizes = [len(layer) for layer in results]
    ply_start = np.cumsum([0, *sizes])
    first = np.zeros(ply_start[-1] + 1, dtype=np.int32)
    np.cumsum(np.concatenate([link.counts for link in links]), dtype=np.int32, out=first[1:])
    child = np.empty(first[-1], dtype=np.int32)
    for link, start, stop in zip(links, ply_start, ply_start[1:], strict=False):
        np.add(link.child, int(stop), out=child[first[start] : first[stop]])
    graph = Graph(
        shape=np.array([board.rows, board.columns, board.line]),
        variant=np.array([board.gravity, board.misere]),
        ply_start=ply_start,
        code=code,
        turn=np.repeat(((-1) ** np.arange(len(sizes))).astype(np.int8), sizes),
        result=np.concatenate(results),
        first=first,
        square=np.concatenate([link.square for link in links]),
        child=child,
    )
    for array in graph:
        array.flags.writeable = False
    return graph
