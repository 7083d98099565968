"""OpenSpiel policies, which choose by the order of the moves so far rather than by the board."""

import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from noughts.adapters.choice import chosen_seats
from noughts.adapters.code.histories import History, replayed
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.support.errors import InputError
from noughts.worker.failures import contained, failure

# From the squares played so far to the probability of each next one, all counted from 0.
Policy: TypeAlias = Callable[[History], Mapping[int, float]]

_HISTORY = re.compile(r"(\d(, \d){0,8})?")
_FIRST_TURNS = {"X": "", "O": "0"}  # a history that a policy for each seat must have
_TOLERANCE = 1e-4  # networks work in single precision


def is_policy(source: Any) -> bool:
    """A policy object, or the map from histories that a tabular policy's `to_dict` gives."""
    if isinstance(source, Mapping):
        is_one = "" in source or (len(source) > 9 and all(str(n) in source for n in range(9)))
        return is_one and all(_HISTORY.fullmatch(str(key)) for key in source)
    return hasattr(source, "action_probabilities")


def policy_agent(name: str, source: Any, graph: Graph, reading: Reading) -> Agent:
    if not graph.board.is_standard:
        raise InputError(f"{name} plays OpenSpiel's 3×3 game. Leave out --board.")
    # A tabular policy knows its histories, whether it is an object or a map.
    table = source if isinstance(source, Mapping) else getattr(source, "state_lookup", None)
    covered = tuple(seat for seat in SEATS if table is None or _FIRST_TURNS[seat] in table)
    lookup, seats = partial(_chances, name, _policy(source)), chosen_seats(reading, covered)
    with nullcontext() if isinstance(source, Mapping) else contained():
        agent = replayed(name, graph, lookup, seats)
    read_as = "Read as an OpenSpiel policy, by replaying every game that it can play."
    return replace(agent, notes=(read_as, *agent.notes))


def _policy(source: Any) -> Policy:
    if isinstance(source, Mapping):
        return lambda history: dict(source[", ".join(map(str, history))])
    try:
        import pyspiel
    except ImportError:
        raise InputError("this needs OpenSpiel. Install noughts[openspiel].") from None
    game = pyspiel.load_game("tic_tac_toe")

    def ask(history: History) -> Mapping[int, float]:
        state = game.new_initial_state()
        for square in history:
            state.apply_action(square)
        return dict(source.action_probabilities(state))

    return ask


def _chances(name: str, policy: Policy, history: History, free: list[int]) -> list[float]:
    try:
        given = {int(action): float(chance) for action, chance in policy(history).items()}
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
