"""The part of a game that the page needs for free play, as plain lists. game.js walks it."""

from typing import Any, TypeAlias

import numpy as np

from noughts.agents.agent import TableAgent
from noughts.core.game import SEATS
from noughts.core.graph import Graph
from noughts.core.policy import forfeit_chances
from noughts.core.proof import reachable
from noughts.support.arrays import Bools, Floats, Ints

Tree: TypeAlias = dict[str, list[Any]]

MOST_MOVES = 500_000  # a phone opens this many in about a second


def fits_whole(graph: Graph) -> bool:
    return len(graph.child) <= MOST_MOVES


def agent_tree(agent: TableAgent, with_ratings: bool) -> Tree | None:
    """The positions that can arise against an agent, and its moves. None if they are too many."""
    graph = agent.graph
    reached = {SEATS[seat]: reachable(graph, agent.policy, SEATS[seat]) for seat in agent.seats}
    positions = np.flatnonzero(np.any(list(reached.values()), axis=0))
    counts = np.diff(graph.first)[positions]
    if counts.sum() > MOST_MOVES:
        return None

    # What it would do where it never gets is left out, as zeros that take no room.
    its_turn: Bools = np.any(
        [met[positions] & (graph.turn[positions] == side) for side, met in reached.items()], axis=0
    )
    moves, its_move = graph.moves_of(positions), np.repeat(its_turn, counts)
    tree = _links(graph, positions) | {
        "chance": _chances(agent.policy[moves] * its_move),
        "forfeit": _chances(forfeit_chances(graph, agent.policy)[positions] * its_turn),
    }
    if with_ratings:
        tree["rating"] = _ratings(np.where(its_move, agent.ratings[moves], 0))
    return tree


def _links(graph: Graph, positions: Ints) -> Tree:
    moves = graph.moves_of(positions)
    # A child that is left out gets its neighbour's number. Only a move with no chance leads there.
    squares, children = graph.action[moves], np.searchsorted(positions, graph.child[moves])
    # Children on one square ascend in small steps, which compress far better than they do.
    steps = np.empty_like(children)
    for square in np.unique(squares):
        steps[squares == square] = np.diff(children[squares == square], prepend=0)
    return {
        "moves": np.diff(graph.first)[positions].tolist(),
        "result": graph.result[positions].tolist(),
        "square": (squares + 1).tolist(),
        "step": steps.tolist(),
    }


def _chances(chances: Floats) -> list[float]:
    """Five significant digits, so that a move that is possible, however unlikely, stays so."""
    distinct, places = np.unique(chances, return_inverse=True)
    rounded = [float(f"{chance:.5g}") or 0 for chance in distinct.tolist()]
    return [rounded[place] for place in places.tolist()]


def _ratings(ratings: Floats) -> list[float | None]:
    """Ratings are only for show, so rounding them can't add a tie. JSON has no infinity."""
    distinct, places = np.unique(ratings.round(2), return_inverse=True)
    shown = [(rating or 0) if np.isfinite(rating) else None for rating in distinct.tolist()]
    return [shown[place] for place in places.tolist()]
