"""The built-in players, by name."""

from collections.abc import Callable, Iterable

from noughts.agents.agent import TableAgent, rated_agent
from noughts.agents.basic import heuristic, perfect, random
from noughts.agents.blind import blind, blind_draws
from noughts.agents.hunter import hunter
from noughts.agents.two_bots import cpu1, cpu2
from noughts.game.board import STANDARD, Board
from noughts.game.graph import Graph
from noughts.support.arrays import Floats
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
