"""The built-in players that work their moves out as they are asked, and so play on any board."""

from collections.abc import Callable
from functools import partial

import numpy as np

from noughts.agents.agent import Agent, Basis, TableAgent
from noughts.agents.basic import BLOCKS, WINS, tactics
from noughts.agents.catalog import PLAYERS, player
from noughts.agents.walk import best_rated
from noughts.fields import whole_number
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import graph_of
from noughts.game.oracle import Oracle, oracle_of
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

SEARCH = "search:"
ON_ANY_BOARD = ("random", "heuristic", "perfect")
_SECONDS_TO_SOLVE = 60


class Player(Agent):
    """`random`, `heuristic`, `perfect` or `search:PLIES`."""

    def __init__(self, name: str, board: Board) -> None:
        self.name = self._kind = name
        self.board = board
        self._rate: Callable[[Boards], Floats]
        if name.startswith(SEARCH):
            self._rate = partial(rate_moves, board, depth=min(search_depth(name), board.squares))
        elif name == "perfect":
            self._rate = partial(_solved, oracle_of(board))
        else:
            self._rate = partial(_tactical, board) if name == "heuristic" else np.zeros_like

    def answer(self, boards: Boards) -> Floats:
        # Games played side by side share many boards, and a search is slow.
        rows = np.ascontiguousarray(boards).view(f"V{self.board.squares}")[:, 0]
        _, distinct, which = np.unique(rows, return_index=True, return_inverse=True)
        return best_rated(self.board, boards, self._rate(boards[distinct])[which])

    def basis(self, seat: str) -> Basis:
        return "data"

    def tabulated(self) -> TableAgent:
        if self._kind not in PLAYERS:
            return super().tabulated()
        table = player(self._kind, graph_of(self.board)).seated(self.seats)  # one pass, no walk
        table.name = self.name
        return table


def _tactical(board: Board, boards: Boards) -> Floats:
    best, next_best = (rules.unpack(board, m) for m in tactics(board, *rules.to_masks(boards)))
    return np.where(best, WINS, BLOCKS * next_best)


def _solved(oracle: Oracle, boards: Boards) -> Floats:
    values = oracle.move_values(boards, seconds=_SECONDS_TO_SOLVE)
    if (values == UNKNOWN).any():
        raise InputError(
            f"perfect needs over {_SECONDS_TO_SOLVE} s to move on {oracle.board.name}. "
            f"Choose a player that looks a fixed number of plies ahead, such as {SEARCH}8."
        )
    return values.astype(np.float64)


def search_depth(name: str) -> int:
    try:
        depth = whole_number(name.removeprefix(SEARCH))
    except InputError:
        depth = 0
    if depth < 1:
        raise InputError(f"{SEARCH}N looks N plies ahead, so N must be 1 or more, as in {SEARCH}6.")
    return depth
