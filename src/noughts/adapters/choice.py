"""From an outside agent's ratings and the options to the moves that it plays."""

import numpy as np

from noughts.adapters.options import Reading
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.support.arrays import Bools, Floats


def absent_value(reading: Reading) -> float:
    return -np.inf if reading.absent == "worst" else reading.absent


def chosen_seats(reading: Reading, covered: tuple[str, ...] = tuple(SEATS)) -> tuple[str, ...]:
    if reading.seat is None:
        return covered
    return tuple(SEATS) if reading.seat == "both" else (reading.seat,)


def break_ties(graph: Graph, ratings: Floats, ties: str, where: Bools) -> Floats:
    """The policy that plays the best-rated moves, by the tie rule in the positions `where`."""
    policy = greedy(graph, ratings)
    if ties == "all":
        return policy
    order = (graph.square * (1 if ties == "last" else -1)).astype(np.float64)
    single = greedy(graph, np.where(policy > 0, order, -np.inf))
    return np.where(graph.per_move(where), single, policy)
