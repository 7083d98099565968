"""An agent: a policy with a name, and what is known about where it came from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from noughts.compiled import kernel
from noughts.game.graph import Graph, moves_from
from noughts.game.policy import greedy
from noughts.support.arrays import Boards, Bools, Floats

# An agent answers a batch of boards with the chance that it plays each square, shape (boards,
# squares). What a row puts on illegal squares, or falls short of 1, is the chance of a forfeit.
Answer: TypeAlias = Callable[[Boards], Floats]

ROUNDING = 1e-9  # chances that fall short of 1 by no more than this forfeit nothing


class Alternative(NamedTuple):
    """Another agent that the same file could mean."""

    options: str  # those that pick it, such as "--ties first"
    condition: str  # completes "If ...", such as "it plays the first of its best moves"
    policy: Floats  # per move


@dataclass(frozen=True, eq=False)
class Agent:
    """Anything that plays: a fixed player, a checkpoint, or someone's table or function."""

    name: str
    graph: Graph = field(repr=False)
    ratings: Floats = field(repr=False)  # per move
    policy: Floats = field(repr=False)  # per move; what a position's moves lack of 1, it forfeits
    known: Bools = field(repr=False)  # per position: whether it has an opinion there
    seats: tuple[str, ...] = ("X", "O")  # the seats on which it is judged
    notes: tuple[str, ...] = ()  # how it was read, and what a proof of it covers
    caveats: tuple[str, ...] = ()  # reasons to doubt the verdict, which are shown right under it
    alternatives: tuple[Alternative, ...] = field(default=(), repr=False)
    # By position where it may forfeit: the illegal square that it tries, if it names one.
    fouls: Mapping[int, int] = field(default_factory=dict, repr=False)
    # By move, if it goes by the order of earlier moves: squares after which it makes that one.
    histories: Mapping[int, tuple[int, ...]] = field(default_factory=dict, repr=False)


def rated_agent(name: str, graph: Graph, ratings: Floats, known: Bools | None = None) -> Agent:
    """The agent that plays its best-rated moves."""
    known = graph.playable if known is None else known
    return Agent(name, graph, ratings, greedy(graph, ratings), known)


@kernel
def forfeit_chance(graph: Graph, policy: Floats, position: int) -> float:
    """The chance that the policy makes no legal move in an unfinished game, and so loses it."""
    rest = 1.0
    for move in moves_from(graph, position):
        rest -= policy[move]
    return rest if rest > ROUNDING else 0.0
