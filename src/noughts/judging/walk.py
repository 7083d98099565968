"""The one walk: ask an agent about the positions that it can reach, and about no others.

The agent may take any move to which it gives a chance, and its opponent any move at all.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from noughts.agents.agent import ROUNDING, Answer
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.graph import Graph, codes_of
from noughts.game.layers import Layer, Links, advance, empty_board
from noughts.support.arrays import Boards, Bools, Floats, Ints

BATCH = 1 << 14
_SINGLE_PRECISION = 1e-5  # by how much a network's chances may miss a sum of 1


class Walked(NamedTuple):
    """What an agent does, over a whole graph."""

    policy: Floats  # per move; where it was not asked, every move is equally likely
    asked: Bools  # per position
    forfeit: Floats  # per position: the chance that its moves leave over


class Walker:
    """Goes through all that can happen with the agent on one side, a ply at a time.

    At each ply, `ask` until no position is `waiting`, and then `advance`.
    """

    waiting: Ints  # the positions of this ply that the agent has still to be asked about
    _chances: list[Floats]

    def __init__(self, board: Board, side: int) -> None:
        self.board, self.side = board, side
        self._arrive(empty_board(), 0)

    @property
    def finished(self) -> bool:
        return len(self.layer.x) == 0

    def ask(self, answer: Answer, most: int = BATCH) -> None:
        batch = self.waiting[:most]
        boards = rules.to_boards(self.board, self.layer.x[batch], self.layer.o[batch])
        chances, forfeit = legal_chances(self.board, answer, boards)
        self.moves[batch], self.forfeit[batch] = rules.pack(chances > 0), forfeit
        self._chances.append(chances[chances > 0])
        self.waiting = self.waiting[most:]

    def advance(self) -> tuple[Links, Floats]:
        """Go on to the next ply. Returns the moves made and, if the agent's, their chances."""
        links, layer = advance(self.layer, self.plies, self.moves)
        chances = np.concatenate(self._chances)
        self._arrive(layer, self.plies + 1)
        return links, chances

    def _arrive(self, layer: Layer, plies: int) -> None:
        self.layer, self.plies = layer, plies
        self.result = rules.result_at_ply(self.board, *layer, plies)
        self.moves = rules.open_squares(self.board, layer.x | layer.o) * (self.result == 0)
        self.forfeit = np.zeros(len(layer.x))
        self.waiting = np.flatnonzero(self.moves if (-1) ** plies == self.side else [])
        self._chances = [np.empty(0)]


def walk(graph: Graph, answer: Answer, seats: Iterable[str] = SEATS) -> Walked:
    """An agent's policy. It is asked about each position once at most."""
    policy = graph.per_move(1 / np.maximum(np.diff(graph.first), 1))
    asked, forfeit = np.zeros(len(graph.code), dtype=np.bool_), np.zeros(len(graph.code))
    for seat in seats:
        walker = Walker(graph.board, SEATS[seat])
        while not walker.finished:
            if not len(walker.waiting):
                walker.advance()
                continue
            positions = graph.find(codes_of(graph.board, *walker.layer))
            asked[positions[walker.waiting]] = True
            while len(walker.waiting):
                walker.ask(answer)
            forfeit[positions] = walker.forfeit
            links, chances = walker.advance()
            policy[graph.moves_of(positions)] = 0.0
            policy[graph.find_moves(np.repeat(positions, links.counts), links.square)] = chances
    return Walked(policy, asked, forfeit)


def legal_chances(board: Board, answer: Answer, boards: Boards) -> tuple[Floats, Floats]:
    """Per board: the agent's chance of each legal square, and its chance of a forfeit."""
    given, legal = answer(boards), rules.legal_squares(board, boards)
    total = given.sum(axis=1)
    if given.shape != boards.shape or not given.min() >= 0 or total.max() > 1 + _SINGLE_PRECISION:
        raise ValueError("an answer must hold one probability for each square of each board")
    short = total < 1 - _SINGLE_PRECISION
    rounded = ~short & (abs(total - 1) > ROUNDING)
    if rounded.any():
        given = given / np.where(rounded, total, 1.0)[:, None]
    return given * legal, given.sum(axis=1, where=~legal) + short * (1 - total)
