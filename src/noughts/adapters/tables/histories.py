"""OpenSpiel's tabular policies, which have an entry for each order of moves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from noughts.adapters.chances import chosen_seats
from noughts.adapters.code.games import Histories, Turn, on_the_mix, play_by_history
from noughts.adapters.openspiel import chances_of
from noughts.adapters.options import Reading
from noughts.agents.agent import TableAgent
from noughts.core.game import SEATS
from noughts.core.graph import Graph
from noughts.core.policy import uniform_policy
from noughts.games.lines.board import STANDARD
from noughts.support.arrays import Floats
from noughts.support.errors import InputError
from noughts.worker.failures import failure

_FIRST_TURNS = {"X": "", "O": "0"}  # a history that a policy for each seat must have


def history_agent(
    name: str, table: Mapping[str, Any], graph: Graph, reading: Reading
) -> TableAgent:
    if graph.game != STANDARD:
        raise InputError(f"{name} plays OpenSpiel's 3×3 game. Leave out --board.")

    def answer(turns: Sequence[Turn]) -> Floats:
        return np.array([_chances(name, table, turn.history) for turn in turns])

    seats = chosen_seats(reading, tuple(seat for seat in SEATS if _FIRST_TURNS[seat] in table))
    policy, known = uniform_policy(graph), np.zeros(len(graph.code), dtype=np.bool_)
    agent, disputed = TableAgent(name, graph, policy.copy(), policy, known, seats), 0
    for seat in seats:
        games = Histories(graph, SEATS[seat], len(table), len(table))
        play_by_history(games, answer)
        games.fill(agent)
        disputed += len(games.disputed)
    read_as = "Read as an OpenSpiel policy, by replaying every game that it can play."
    agent.notes = (read_as, *on_the_mix(disputed))
    return agent


def _chances(name: str, table: Mapping[str, Any], history: tuple[int, ...]) -> list[float]:
    try:
        given = {
            int(move): chance for move, chance in dict(table[str(list(history))[1:-1]]).items()
        }
        return chances_of(given, [square for square in range(9) if square not in history], 9)
    except Exception as error:
        raise InputError(
            f"{name} {failure(error)} after the actions {list(history)}. "
            "If it plays one seat only, add --seat."
        ) from None
