"""Code as an agent on a game that can be listed, with the other agents that it could mean."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from noughts.game import rules
from noughts.game.agent import Agent, Alternative
from noughts.game.board import SEATS
from noughts.game.graph import Graph, graph_of
from noughts.game.solver import minimax
from noughts.judging.proof import prove, turns_reached
from noughts.judging.walk import walk
from noughts.reading.code.asking import Code
from noughts.reading.code.calls import LostError
from noughts.reading.code.memory import UnfinishedError, remembers, stateful_agent
from noughts.reading.options import Reading
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_REPLAY_SECONDS = 15  # for checking, unasked, whether its memory changes the verdict
_REMEMBERS = "Its answers depend on earlier calls, so this verdict may be on another agent."


def code_agent(code: Code, also: Boards | None = None) -> Agent:
    """It is asked about what it can reach, and `also` about these boards."""
    graph = graph_of(code.board)
    if code.reading.stateful:
        return stateful_agent(code, graph)
    agent = _walked(code, graph, code.reading, also)
    if code.sampler.is_erratic:  # earlier positions weren't asked often enough
        code.sampler.forget()
        agent = _walked(code, graph, code.reading, also)
    value = minimax(graph)
    safe = [prove(graph, value, agent.policy, seat, False).secures_value for seat in code.seats]
    others = tuple(_alternatives(code, graph, any(safe)))
    agent = replace(agent, notes=code.notes, caveats=code.caveats, alternatives=others)
    if code.sampler.unexplained and remembers(code):
        return _beside_its_games(replace(agent, notes=agent.notes[:1]), code, is_known=True)
    if (code.sampler.partial or code.sampler.hurried) and all(safe):
        sampled = "Its random moves were sampled, so a rare losing one may have been missed."
        return replace(agent, caveats=(*agent.caveats, sampled))
    if code.calls.changed and any(safe) and not code.sampler.drew:
        return _beside_its_games(agent, code, is_known=False)
    return agent


def _walked(code: Code, graph: Graph, reading: Reading, also: Boards | None = None) -> Agent:
    ratings, fouls = np.zeros(len(graph.child)), {}

    def answer(boards: Boards) -> Floats:
        response, positions = code.respond(boards, reading), graph.locate(boards)
        ratings[graph.moves_of(positions)] = response.ratings[
            rules.legal_squares(code.board, boards)
        ]
        for place, square in code.fouls(boards, response.chances).items():
            fouls[int(positions[place])] = square
        return response.chances

    policy, asked, _ = walk(graph, answer, code.seats)
    if also is not None:
        positions = graph.locate(also)
        policy[graph.moves_of(positions)] = answer(also)[rules.legal_squares(code.board, also)]
        asked[positions] = True
    return Agent(code.name, graph, ratings, policy, asked, code.seats, fouls=fouls)


def _alternatives(code: Code, graph: Graph, is_safe: bool) -> Iterator[Alternative]:
    for options, condition, changes in code.variants():
        # Only a tie rule takes moves away, so only that can save an agent that is beaten.
        if is_safe or "ties" in changes:
            reading = code.reading.model_copy(update=changes | {"faults": "forfeit"})
            try:
                yield Alternative(options, condition, _walked(code, graph, reading).policy)
            except LostError:
                raise
            except InputError:  # it fails where only this reading would take it
                continue


def _beside_its_games(agent: Agent, code: Code, is_known: bool) -> Agent:
    """Compare it with the agent that starts each game afresh. `is_known` if they must differ."""
    others, is_checked = agent.alternatives, False
    if code.calls.about["restarts"]:
        with suppress(UnfinishedError, InputError):
            policy = stateful_agent(code, agent.graph, _REPLAY_SECONDS).policy
            others += (Alternative("--stateful", "it starts each game afresh", policy),)
            met = np.any([turns_reached(agent.graph, policy, SEATS[s]) for s in agent.seats], 0)
            is_known |= not np.allclose(
                *(p[agent.graph.per_move(met)] for p in (policy, agent.policy))
            )
            is_checked = True
    caveats = []
    if is_known:
        caveats = [f"{_REMEMBERS} Add --stateful to start each game afresh."]
    elif code.calls.about["restarts"] and not is_checked:
        caveats = ["It changes its own variables. If it remembers earlier turns, add --stateful."]
    return replace(agent, alternatives=others, caveats=(*caveats, *agent.caveats))
