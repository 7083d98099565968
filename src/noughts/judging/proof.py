"""The exhaustive proof: the agent may take any move of its policy, the opponent any at all.

A policy that may make no legal move forfeits, which is a loss.

It visits only the positions that the agent reaches, and works out the policy only there.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noughts.agents.agent import forfeit_chance
from noughts.compiled import compiled, kernel
from noughts.core.graph import Graph, moves_from
from noughts.games.lines.board import SEATS
from noughts.support.arrays import Bools, Floats, Ints

_NEVER = 100  # more plies than any game has


@dataclass(frozen=True)
class Proof:
    """What can happen to an agent in one seat. Results are 1, 0 or -1, as the agent sees them."""

    worst_result: int
    game_value: int
    suboptimal: int  # positions with any of the next three
    blunders: int
    missed_wins: int
    forfeits: int
    losing_line: list[int] | None  # if it stops before the game is over, the agent forfeits there

    @property
    def unbeatable(self) -> bool:
        return self.worst_result >= 0

    @property
    def secures_value(self) -> bool:
        """Whether it always gets at least what best play gets from this seat."""
        return self.worst_result >= self.game_value


def prove(graph: Graph, value: Ints, policy: Floats, seat: str, with_line: bool = True) -> Proof:
    """Judge `policy` as X or O, given the minimax `value` of each position."""
    side = SEATS[seat]
    reached = reachable(graph, policy, side)
    worst, suboptimal, blunders, missed_wins, forfeits = _count_faults(
        graph, value, policy, side, reached
    )
    line = shortest_loss(graph, policy, side) if with_line and worst < 0 else None
    return Proof(worst, side * int(value[0]), suboptimal, blunders, missed_wins, forfeits, line)


@compiled
def reachable(graph: Graph, policy: Floats, side: int) -> Bools:
    """Per position: whether it can arise when the agent plays `side`."""
    reached = np.zeros(len(graph.code), dtype=np.bool_)
    reached[0] = True
    for position in range(len(reached)):
        if reached[position]:
            any_move = graph.turn[position] != side
            for move in moves_from(graph, position):
                reached[np.uint32(graph.child[move])] |= any_move | (policy[move] > 0)
    return reached


def turns_reached(graph: Graph, policy: Floats, side: int) -> Bools:
    """Per position: whether the agent can have to move there."""
    turns: Bools = reachable(graph, policy, side) & (graph.turn == side) & graph.playable
    return turns


@compiled
def _count_faults(
    graph: Graph, value: Ints, policy: Floats, side: int, reached: Bools
) -> tuple[int, int, int, int, int]:
    worst_result, suboptimal, blunders, missed_wins, forfeits = 1, 0, 0, 0, 0
    for position in range(len(reached)):
        if not reached[position]:
            continue
        if graph.first[position] == graph.first[position + 1]:
            worst_result = min(worst_result, side * graph.result[position])
        elif graph.turn[position] == side:
            worst = 1
            for move in moves_from(graph, position):
                result = side * value[np.uint32(graph.child[move])]
                worst = min(worst, result if policy[move] > 0 else 1)
            slips = worst < side * value[position]
            may_forfeit = forfeit_chance(graph, policy, position) > 0
            suboptimal += slips or may_forfeit
            blunders += slips and worst < 0
            missed_wins += slips and worst == 0
            forfeits += may_forfeit
    return -1 if forfeits else worst_result, suboptimal, blunders, missed_wins, forfeits


def shortest_loss(graph: Graph, policy: Floats, side: int) -> list[int] | None:
    """The squares, from 1, of the first of the shortest games that it can lose."""
    fastest = _fastest_way_to_lose(graph, policy, side, reachable(graph, policy, side))
    line, move = [], fastest[0]
    if move < 0 and not (side == 1 and forfeit_chance(graph, policy, 0)):
        return None
    while move >= 0:
        line.append(int(graph.square[move]) + 1)
        move = fastest[graph.child[move]]
    return line


@compiled
def _fastest_way_to_lose(graph: Graph, policy: Floats, side: int, reached: Bools) -> Ints:
    """Per position: the first of the moves that lead soonest to a loss, or -1."""
    plies = np.full(len(reached), _NEVER, dtype=np.int8)
    fastest = np.full(len(reached), -1, dtype=np.int32)
    for position in range(len(reached) - 1, -1, -1):
        if not reached[position]:
            continue
        if graph.result[position] == -side:
            plies[position] = 0
        its_turn = (
            graph.turn[position] == side and graph.first[position] < graph.first[position + 1]
        )
        if its_turn and forfeit_chance(graph, policy, position) > 0:
            plies[position] = 1
        for move in moves_from(graph, position):
            possible = graph.turn[position] != side or policy[move] > 0
            if possible and plies[graph.child[move]] + 1 < plies[position]:
                plies[position], fastest[position] = plies[graph.child[move]] + 1, move
    return fastest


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
