"""Agents that choose by the order of the moves so far, and not by the board alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from noughts.agents.agent import Agent
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.support.wording import count

History: TypeAlias = tuple[int, ...]  # the squares played, counted from 0
# From a history and its legal squares to the chance of each. What they lack of 1 is forfeited.
Lookup: TypeAlias = Callable[[History, list[int]], Sequence[float]]


class _Step(NamedTuple):
    history: History
    position: int
    reach: float  # the agent's own part in the chance of getting there


def replayed(name: str, graph: Graph, lookup: Lookup, seats: tuple[str, ...]) -> Agent:
    """Every game that it can play. On each board it plays a mix of its choices there, each in
    proportion to its own part in reaching that history. Its one note, if any, says so."""
    first, square, child, turn = (
        array.tolist() for array in (graph.first, graph.square, graph.child, graph.turn)
    )
    weights, reaches = [0.0] * len(child), [0.0] * len(turn)
    seen: dict[int, Sequence[float]] = {}
    disputed, histories = set(), {}
    for side in map(SEATS.get, seats):
        waiting = [_Step((), 0, 1.0)]
        while waiting:
            history, position, reach = waiting.pop()
            moves = range(first[position], first[position + 1])
            if turn[position] != side:
                waiting += [_Step((*history, square[m]), child[m], reach) for m in moves]
            elif moves:
                chances = lookup(history, square[moves.start : moves.stop])
                earlier = seen.setdefault(position, chances)
                if earlier != chances and not np.allclose(earlier, chances, rtol=1e-9, atol=0):
                    disputed.add(position)
                reaches[position] += reach
                for move, chance in zip(moves, chances, strict=True):
                    if chance > 0:
                        weights[move] += reach * chance
                        histories[move] = history
                        waiting.append(_Step((*history, square[move]), child[move], reach * chance))
    known, totals = np.array(reaches) > 0, graph.per_move(np.array(reaches))
    uniform = graph.per_move(1 / np.maximum(np.diff(graph.first), 1))
    policy = np.divide(weights, totals, out=uniform, where=totals > 0)
    if not disputed:
        return Agent(name, graph, policy, policy, known, seats)
    note = (
        f"On {count(len(disputed), 'board')} its choice depends on the order of the earlier moves, "
        "and it is taken to play a mix of those choices. The verdict, the counts, the losing game "
        "and the odds against random are still exact. Other odds are those of the mix."
    )
    games = {move: tuple(square + 1 for square in played) for move, played in histories.items()}
    return Agent(name, graph, policy, policy, known, seats, (note,), histories=games)
