"""An agent: a policy with a name, and what is known about where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.support.arrays import Boards, Bools, Floats

# An agent answers a batch of boards with the chance that it plays each square, shape (boards,
# squares). What a row puts on illegal squares, or falls short of 1, is the chance of a forfeit.
Answer: TypeAlias = Callable[[Boards], Floats]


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
