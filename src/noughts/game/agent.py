"""An agent: a policy with a name, and what is known about where it came from."""

from dataclasses import dataclass, field

from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.support.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Agent:
    """Anything that plays: a fixed player, a checkpoint, or someone's table or function."""

    name: str
    graph: Graph = field(repr=False)
    ratings: Floats = field(repr=False)  # per move
    policy: Floats = field(repr=False)  # per move
    known: Bools = field(repr=False)  # per position: whether it has an opinion there
    seats: tuple[str, ...] = ("X", "O")  # the seats on which it is judged
    notes: tuple[str, ...] = ()  # how it was read, and what a proof of it covers


def rated_agent(name: str, graph: Graph, ratings: Floats, known: Bools | None = None) -> Agent:
    """The agent that plays its best-rated moves."""
    known = graph.playable if known is None else known
    return Agent(name, graph, ratings, greedy(graph, ratings), known)
