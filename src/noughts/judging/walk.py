"""The one walk: ask an agent about the positions that it can reach, and about no others.

The agent may take any move to which it gives a chance, and its opponent any move at all.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from noughts.game import rules
from noughts.game.agent import Answer
from noughts.game.board import SEATS, Board
from noughts.game.graph import Graph, codes_of
from noughts.game.layers import Layer, Links, advance, empty_board
from noughts.support.arrays import Boards, Bools, Floats, Ints, Masks

BATCH = 1 << 14
_ROUNDING_ERROR = 1e-5  # a network's chances, in single precision, don't quite sum to 1


class Walked(NamedTuple):
    """What an agent does, over a whole graph."""

    policy: Floats  # per move; where it was not asked, every move is equally likely
    asked: Bools  # per position
    forfeit: Floats  # per position: the chance that its moves leave over


class Ply(NamedTuple):
    """The reachable positions with one number of marks, and the moves that may leave them."""

    layer: Layer
    result: Ints  # per position
    links: Links
    asked: Ints  # the positions in which the agent is to move
    forfeit: Floats  # for each of those
    chances: Floats  # per move, if they are the agent's


def walk(graph: Graph, answer: Answer, seats: Iterable[str] = SEATS) -> Walked:
    """An agent's policy. It is asked about each position once at most."""
    policy = graph.per_move(1 / np.maximum(np.diff(graph.first), 1))
    asked, forfeit = np.zeros(len(graph.code), dtype=np.bool_), np.zeros(len(graph.code))
    for seat in seats:
        for ply in plies(graph.board, answer, SEATS[seat]):
            if len(ply.asked):
                positions = graph.find(codes_of(graph.board, *ply.layer))
                asked[positions[ply.asked]], forfeit[positions[ply.asked]] = True, ply.forfeit
                policy[graph.moves_of(positions)] = 0.0
                parents = np.repeat(positions, ply.links.counts)
                policy[graph.find_moves(parents, ply.links.square)] = ply.chances
    return Walked(policy, asked, forfeit)


def plies(board: Board, answer: Answer, side: int) -> Iterator[Ply]:
    """Everything that can happen with the agent on one `side`, from the empty board onward."""
    layer, marks = empty_board(), 0
    while len(layer.x):
        result = rules.result(board, *layer)
        moves = rules.open_squares(board, layer.x | layer.o) * (result == 0)
        asked = np.flatnonzero(moves if (-1) ** marks == side else [])
        moves[asked], forfeit, chances = _ask(board, answer, layer.x[asked], layer.o[asked])
        links, following = advance(layer, marks, moves)
        yield Ply(layer, result, links, asked, forfeit, chances)
        layer, marks = following, marks + 1


def legal_chances(board: Board, answer: Answer, boards: Boards) -> tuple[Floats, Floats]:
    """Per board: the agent's chance of each legal square, and its chance of a forfeit."""
    given, legal = answer(boards), rules.legal_squares(board, boards)
    total = given.sum(axis=1)
    if given.shape != boards.shape or not (given >= 0).all() or total.max() > 1 + _ROUNDING_ERROR:
        raise ValueError("an answer must hold one probability for each square of each board")
    shortfall = np.where(total < 1 - _ROUNDING_ERROR, 1 - total, 0.0)
    return given * legal, (given * ~legal).sum(axis=1) + shortfall


def _ask(board: Board, answer: Answer, x: Masks, o: Masks) -> tuple[Masks, Floats, Floats]:
    """Per position, the squares that it may play and its chance of a forfeit; then per move."""
    played, forfeit, per_move = np.empty_like(x), np.empty(len(x)), [np.empty(0)]
    for start in range(0, len(x), BATCH):
        batch = slice(start, start + BATCH)
        boards = rules.to_boards(board, x[batch], o[batch])
        chances, forfeit[batch] = legal_chances(board, answer, boards)
        played[batch] = rules.pack(chances > 0)
        per_move.append(chances[chances > 0])
    return played, forfeit, np.concatenate(per_move)
