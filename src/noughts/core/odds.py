"""Exact probabilities of how a game between two policies ends."""

from typing import NamedTuple

import numpy as np

from noughts.agents.agent import forfeit_chance
from noughts.compiled import compiled
from noughts.core.graph import Graph, moves_from
from noughts.support.arrays import Floats


class Odds(NamedTuple):
    """Probabilities from one player's point of view."""

    win: float
    draw: float
    loss: float


@compiled
def endings(graph: Graph, x: Floats, o: Floats, start: int) -> Floats:
    """The chance of each end to a game from position `start`.

    Shape (plies + 1, 3): the length of the game, then X wins, draw, O wins. A forfeit adds
    nothing to the length.
    """
    chance = np.zeros(len(graph.code))
    chance[start] = 1.0
    ends = np.zeros((len(graph.ply_start) - 1, 3))
    for ply in range(len(ends)):
        policy = o if ply % 2 else x
        for position in range(graph.ply_start[ply], graph.ply_start[ply + 1]):
            if chance[position] == 0:
                continue
            if graph.first[position] == graph.first[position + 1]:
                ends[ply, 1 - graph.result[position]] += chance[position]
            else:
                forfeit = forfeit_chance(graph, policy, position)
                ends[ply, 1 + graph.turn[position]] += chance[position] * forfeit
            for move in moves_from(graph, position):
                chance[np.uint32(graph.child[move])] += chance[position] * policy[move]
    return ends


def game_odds(graph: Graph, x: Floats, o: Floats) -> Odds:
    """The odds for X."""
    return Odds(*endings(graph, x, o, 0).sum(axis=0).tolist())


def odds_by_seat(graph: Graph, policy: Floats, opponent: Floats) -> dict[str, Odds]:
    """The odds of `policy` as `X`, as `O`, and their mean, `both`."""
    as_x = game_odds(graph, policy, opponent)
    as_o = Odds(*reversed(game_odds(graph, opponent, policy)))
    both = Odds(*((first + second) / 2 for first, second in zip(as_x, as_o, strict=True)))
    return {"X": as_x, "O": as_o, "both": both}
