"""OpenSpiel policies, which choose by the order of the moves so far rather than by the board."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from noughts.game.agent import Agent
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.reading.choice import chosen_seats
from noughts.reading.code.scripts import contained, failure
from noughts.reading.options import Reading
from noughts.support.arrays import Floats
from noughts.support.errors import InputError
from noughts.support.wording import count

# From the squares played so far to the probability of each next one, all counted from 0.
Lookup: TypeAlias = Callable[[tuple[int, ...]], Mapping[int, float]]

_HISTORY = re.compile(r"(\d(, \d){0,8})?")
_TOLERANCE = 1e-4  # networks work in single precision


def is_policy(source: Any) -> bool:
    """A policy object, or the map from histories that a tabular policy's `to_dict` gives."""
    if isinstance(source, Mapping):
        return "" in source and all(_HISTORY.fullmatch(str(key)) for key in source)
    return hasattr(source, "action_probabilities")


def policy_agent(name: str, source: Any, graph: Graph, reading: Reading) -> Agent:
    if not graph.board.is_standard:
        raise InputError(f"{name} plays OpenSpiel's 3×3 game. Leave out --board.")
    lookup, seats = _lookup(source), chosen_seats(reading)
    weights, disputed = np.zeros(len(graph.child)), set[int]()
    with contained():
        for seat in seats:
            weights += _replay(name, lookup, graph, SEATS[seat], disputed)
    parent = graph.parent(np.arange(len(weights)))
    totals = np.bincount(parent, weights, len(graph.code))
    known = totals > 0
    policy = np.divide(weights, totals[parent], out=greedy(graph, weights), where=known[parent])
    notes = ["Read as an OpenSpiel policy, by replaying every game that it can play."]
    if disputed:
        notes.append(
            f"On {count(len(disputed), 'board')} its choice depends on the order of the earlier "
            "moves, and it is taken to play a mix of those choices. The verdict, the counts and "
            "the odds against random are still exact. Other odds are those of the mix, and it may "
            "reach the end of the losing game only in another order."
        )
    return Agent(name, graph, policy, policy, known, seats, tuple(notes))


def _lookup(source: Any) -> Lookup:
    if isinstance(source, Mapping):
        return lambda history: dict(source[", ".join(map(str, history))])
    try:
        import pyspiel
    except ImportError:
        raise InputError("this needs OpenSpiel. Install noughts[openspiel].") from None
    game = pyspiel.load_game("tic_tac_toe")

    def ask(history: tuple[int, ...]) -> Mapping[int, float]:
        state = game.new_initial_state()
        for square in history:
            state.apply_action(square)
        return dict(source.action_probabilities(state))

    return ask


def _replay(name: str, lookup: Lookup, graph: Graph, side: int, disputed: set[int]) -> Floats:
    """Per move: its probability, summed over histories in proportion to the policy's own part
    in reaching them. Positions whose histories disagree are added to `disputed`."""
    first, square, child, turn = (
        array.tolist() for array in (graph.first, graph.square, graph.child, graph.turn)
    )
    weights, seen = [0.0] * len(child), dict[int, list[float]]()
    waiting: list[tuple[tuple[int, ...], int, float]] = [((), 0, 1.0)]
    while waiting:
        history, position, reach = waiting.pop()
        moves = range(first[position], first[position + 1])
        if turn[position] != side:
            waiting += [((*history, square[move]), child[move], reach) for move in moves]
        elif moves:
            chances = _chances(name, lookup, history, square[moves.start : moves.stop])
            earlier = seen.setdefault(position, chances)
            if earlier != chances and not np.allclose(earlier, chances, rtol=1e-9, atol=0):
                disputed.add(position)
            for move, chance in zip(moves, chances, strict=True):
                if chance > 0:
                    weights[move] += reach * chance
                    waiting.append(((*history, square[move]), child[move], reach * chance))
    return np.array(weights)


def _chances(name: str, lookup: Lookup, history: tuple[int, ...], free: list[int]) -> list[float]:
    try:
        given = {int(action): float(chance) for action, chance in lookup(history).items()}
    except Exception as error:
        raise InputError(
            f"{name} {failure(error)} after the actions {list(history)}. "
            "If it plays one seat only, add --seat."
        ) from error
    chances = [given.get(square, 0.0) for square in free]
    total = sum(chances)
    if not abs(total - 1) < _TOLERANCE or min(chances) < 0:
        raise InputError(
            f"{name} gives the legal moves after the actions {list(history)} the probabilities "
            f"{chances}. Make them add up to 1."
        )
    return [chance / total for chance in chances]
