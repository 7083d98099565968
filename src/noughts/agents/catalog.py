"""The built-in players, by name."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from noughts.agents.agent import Agent, Basis, TableAgent, rated_agent
from noughts.agents.blind import blind, blind_draws
from noughts.agents.heuristics import BLOCKS, WINS, cpu1, cpu2, heuristic, tactics
from noughts.agents.walk import best_rated
from noughts.core.game import UNKNOWN, Game, Oracle
from noughts.core.graph import Graph, graph_of
from noughts.core.minimax import delaying, minimax, move_values, oracle_of
from noughts.core.odds import hunter
from noughts.fields import whole_number
from noughts.games.lines import rules
from noughts.games.lines.board import STANDARD, Board
from noughts.support.arrays import Boards, Floats, distinct
from noughts.support.errors import InputError, unknown


def random(graph: Graph) -> Floats:
    return np.zeros(len(graph.child))


def perfect(graph: Graph) -> Floats:
    """Rate each move by its value. With cycles, one that brings a win no nearer gets a half."""
    ratings = move_values(graph).astype(np.float64)
    return ratings - delaying(graph, minimax(graph)) / 2 if graph.has_cycles else ratings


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
NEED_NO_GRAPH = ("random", "heuristic", "perfect")
_SECONDS_TO_SOLVE = 60


def split_hunters(name: str) -> tuple[int, str]:
    """How many times a name starts with `hunter:`, and the rest of it."""
    hunters = 0
    while name.startswith(HUNTER):
        hunters, name = hunters + 1, name.removeprefix(HUNTER)
        if hunters > _MOST_HUNTERS:
            raise InputError(f"a name can start with {HUNTER!r} {_MOST_HUNTERS} times at most.")
    return hunters, name


def why_not(name: str, game: Game) -> str:
    """Return why a player can't play a game, or nothing if it can."""
    hunters, prey = split_hunters(name)
    if prey in _NINE_SQUARES_ONLY and game != STANDARD:
        return f"{prey} is defined only on {STANDARD}"
    if prey == "heuristic" and not isinstance(game, Board):
        return f"{prey} goes by lines of marks, which {game.name} doesn't have"
    if not (hunters or prey.startswith("blind")):
        return ""
    if not game.has_graph:
        return f"{name} needs every position, and {game.name} has too many"
    if not game.is_layered and graph_of(game).has_cycles:
        return f"{name} plans back from the end of the game, and {game.name} can go on for ever"
    if prey.startswith("blind") and not isinstance(game, Board):
        graph = graph_of(game)
        is_same_turn = graph.turn[graph.child] == graph.per_move(graph.turn)
        if (graph.playable[graph.child] & is_same_turn).any():
            return f"{prey} expects the players to alternate, and {game.name} has extra turns"
    return ""


def fitting(names: Iterable[str], game: Game) -> tuple[str, ...]:
    return tuple(name for name in names if not why_not(name, game))


def check_player(name: str, game: Game = STANDARD, others: Iterable[str] = ()) -> None:
    """Refuse a name unless it is a player of this game, one of `others`, or a hunter of one."""
    prey, known = split_hunters(name)[1], [*PLAYERS, *others]
    if prey not in known:
        raise unknown("player", prey, [*known, f"{HUNTER}NAME"])
    check_fits(name, game)


def check_fits(name: str, game: Game) -> None:
    if problem := why_not(name, game):
        choices = ", ".join([*fitting(NEED_NO_GRAPH, game), f"{SEARCH}N"])
        raise InputError(f"{problem}. Choose another player, such as {choices}.")


def player(name: str, graph: Graph) -> TableAgent:
    check_player(name, graph.game)
    hunters, prey = split_hunters(name)
    return hunt(rated_agent(prey, graph, PLAYERS[prey](graph)), hunters)


def hunt(agent: TableAgent, times: int = 1) -> TableAgent:
    """The hunter of an agent, or that hunter's hunter, and so on."""
    for _ in range(times):
        agent = rated_agent(HUNTER + agent.name, agent.graph, hunter(agent.graph, agent.policy))
    return agent


class Player(Agent):
    """`random`, `heuristic`, `perfect` or `search:PLIES`."""

    def __init__(self, name: str, game: Game) -> None:
        check_fits(name, game)
        self.name = self._kind = name
        self.game = game
        self._rate: Callable[[Boards], Floats] = lambda some: np.zeros((len(some), game.actions))
        if name.startswith(SEARCH):
            self._rate = partial(game.look_ahead, plies=search_depth(name))
        elif name == "perfect" and game.has_graph and not game.is_layered:
            self._rate = player(name, graph_of(game)).rate  # which makes progress
        elif name == "perfect":
            self._rate = partial(_solved, game, oracle_of(game))
        elif name == "heuristic" and isinstance(game, Board):
            self._rate = partial(_tactical, game)

    def answer(self, boards: Boards) -> Floats:
        firsts, which = distinct(boards)  # games side by side share many, and a search is slow
        return best_rated(self.game, boards, self._rate(boards[firsts])[which])

    def basis(self, seat: str) -> Basis:
        return "data"

    def tabulated(self) -> TableAgent:
        if self._kind not in PLAYERS:
            return super().tabulated()
        table = player(self._kind, graph_of(self.game)).seated(self.seats)  # one pass, no walk
        table.name = self.name
        return table


def _tactical(board: Board, boards: Boards) -> Floats:
    best, next_best = (rules.unpack(board, m) for m in tactics(board, *board.keys(boards)))
    return np.where(best, WINS, BLOCKS * next_best)


def _solved(game: Game, oracle: Oracle, boards: Boards) -> Floats:
    values = oracle.move_values(boards, seconds=_SECONDS_TO_SOLVE)
    if (values == UNKNOWN).any():
        raise InputError(
            f"perfect needs over {_SECONDS_TO_SOLVE} s to move on {game.name}. "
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
