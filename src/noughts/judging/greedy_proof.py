"""A quick form of the proof for a study, which needs it for each of a million sets of ratings.

It visits only the positions that the agent reaches, and works out the policy only there.
"""

from typing import NamedTuple

import numpy as np

from noughts.compiled import kernel
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.support.arrays import Floats, Ints


class GreedyProof(NamedTuple):
    """Of both seats together."""

    suboptimal: int
    unbeatable: bool
    secures_value: bool
    wins_against_random: float


class GreedyProver:
    """For an agent that plays any of its best-rated moves. Move m has `ratings[entry[m]]`."""

    def __init__(self, graph: Graph, value: Ints) -> None:
        unsigned, positions = graph.unsigned(), len(graph.code)
        self._game = unsigned.first, unsigned.child, graph.turn, value
        self._scratch = np.zeros(positions), np.zeros(positions + 1, dtype=np.uint32)
        self._game_value = int(value[0])

    def __call__(self, ratings: Floats, entry: Ints) -> GreedyProof:
        fixed, sides = (*self._game, *self._scratch, ratings, entry.view(np.uint32)), SEATS.values()
        suboptimal, worst, wins = zip(*(_walk(*fixed, side) for side in sides), strict=True)
        keeps = (
            result >= side * self._game_value for result, side in zip(worst, sides, strict=True)
        )
        return GreedyProof(sum(suboptimal), min(worst) >= 0, all(keeps), sum(wins) / 2)


@kernel
def _walk(
    first: Ints,
    child: Ints,
    turn: Ints,
    value: Ints,
    chance: Floats,
    queue: Ints,
    ratings: Floats,
    entry: Ints,
    side: int,
) -> tuple[int, int, float]:
    """The sub-optimal positions, the worst result and the chance of a win against random.

    Random can make any move, so a position is reached just if it has a chance. The queue goes ply
    by ply, and leaves every chance at 0 again.
    """
    chance[0], queue[0] = 1.0, 0
    head, tail, suboptimal, worst, wins = 0, 1, 0, 1, 0.0
    while head < tail:
        position = queue[np.uint32(head)]
        here, start, stop = chance[position], first[position], first[position + np.uint32(1)]
        head, chance[position] = head + 1, 0.0
        worth = side * value[position]
        worst = min(worst, worth)  # the opponent can hold it to that
        if start == stop:
            wins += here * (worth > 0)
        elif turn[position] != side:
            share = here / (stop - start)
            for move in range(start, stop):
                after = queue[np.uint32(tail)] = child[move]
                tail += chance[after] == 0
                chance[after] += share
        else:
            best, ties, slips = -np.inf, 0, False
            for move in range(start, stop):
                best = max(best, ratings[entry[move]])
            for move in range(start, stop):
                ties += ratings[entry[move]] == best
            share = here / ties
            for move in range(start, stop):
                plays = ratings[entry[move]] == best
                after = queue[np.uint32(tail)] = child[move]
                tail += plays & (chance[after] == 0)
                chance[after] += share * plays
                slips |= plays & (side * value[after] < worth)
            suboptimal += slips
    return suboptimal, worst, wins
