"""The built-in players, by name."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from noughts.agents.agent import Agent, Basis, TableAgent, rated_agent
from noughts.agents.blind import blind, blind_draws
from noughts.agents.heuristics import BLOCKS, WINS, cpu1, cpu2, heuristic, perfect, random, tactics
from noughts.agents.hunter import hunter
from noughts.agents.walk import best_rated
from noughts.core.graph import Graph, graph_of
from noughts.core.oracle import Oracle, oracle_of
from noughts.fields import whole_number
from noughts.games.lines import rules
from noughts.games.lines.board import STANDARD, Board
from noughts.games.lines.lookahead import rate_moves
from noughts.games.lines.solver import UNKNOWN
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError, unknown

PLAYERS: dict[str, Callable[[Graph], Floats]] = {
    "random": random,
    "heuristic": heuristic,
    "perfect": perfect,
    "cpu1": cpu1,
    "cpu2": cpu2,
    "blind": blind,
    "blind-draws": blind_draws,
}
YARDSTICKS = ("random", "heuristic")  # every run of a study is measured against these
OPPONENTS = (*YARDSTICKS, "perfect")
HUNTER = "hunter:"
TRAINED = "trained"  # a tournament's name for the last checkpoint
_NINE_SQUARES_ONLY = ("cpu1", "cpu2")
_MOST_HUNTERS = 8

SEARCH = "search:"
ON_ANY_BOARD = ("random", "heuristic", "perfect")
_SECONDS_TO_SOLVE = 60


def split_hunters(name: str) -> tuple[int, str]:
    """How many times a name starts with `hunter:`, and the rest of it."""
    hunters = 0
    while name.startswith(HUNTER):
        hunters, name = hunters + 1, name.removeprefix(HUNTER)
        if hunters > _MOST_HUNTERS:
            raise InputError(f"a name can start with {HUNTER!r} {_MOST_HUNTERS} times at most.")
    return hunters, name


def fits(name: str, board: Board) -> bool:
    return board.is_standard or split_hunters(name)[1] not in _NINE_SQUARES_ONLY


def check_player(name: str, board: Board = STANDARD, others: Iterable[str] = ()) -> None:
    """Refuse a name unless it is a player on this board, one of `others`, or a hunter of one."""
    prey, known = split_hunters(name)[1], [*PLAYERS, *others]
    if prey not in known:
        raise unknown("player", prey, [*known, f"{HUNTER}NAME"])
    if not fits(name, board):
        raise InputError(f"{prey} is defined only on {STANDARD}. Choose another player.")


def player(name: str, graph: Graph) -> TableAgent:
    check_player(name, graph.board)
    hunters, prey = split_hunters(name)
    return hunt(rated_agent(prey, graph, PLAYERS[prey](graph)), hunters)


def hunt(agent: TableAgent, times: int = 1) -> TableAgent:
    """The hunter of an agent, or that hunter's hunter, and so on."""
    for _ in range(times):
        agent = rated_agent(HUNTER + agent.name, agent.graph, hunter(agent.graph, agent.policy))
    return agent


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
