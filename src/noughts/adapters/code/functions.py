"""Code as an agent on a game that can be listed, with the other agents that it could mean."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from noughts.adapters.code.asking import Code
from noughts.adapters.code.calls import LostError
from noughts.adapters.code.memory import UnfinishedError, remembers, stateful_agent
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent, Alternative
from noughts.game import rules
from noughts.game.board import SEATS
from noughts.game.graph import Graph, graph_of
from noughts.game.solver import minimax
from noughts.judging.proof import prove, turns_reached
from noughts.judging.walk import walk
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_REPLAY_SECONDS = 15  # for checking, unasked, whether its memory changes the verdict
_SAMPLED = "Its random moves were sampled, so a rare losing one may have been missed."
_MAY_REMEMBER = "It changes its own variables. If it remembers earlier turns, add --stateful."
_REMEMBERS = (
    "Its answers depend on earlier calls, so this verdict may be on another agent. "
    "Add --stateful to start each game afresh."
)


def code_agent(code: Code, also: Boards | None = None) -> Agent:
    """It is asked about what it can reach, and `also` about these boards."""
    graph = graph_of(code.board)
    if code.reading.stateful:
        return _with_other_readings(stateful_agent(code, graph, code.reading), code)
    agent = _walked(code, graph, code.reading, also)
    if code.sampler.is_erratic:  # earlier positions weren't asked often enough
        code.sampler.forget()
        agent = _walked(code, graph, code.reading, also)
    agent = _with_other_readings(agent, code)
    sampler, safe = code.sampler, _safe_seats(agent)
    if sampler.unexplained and remembers(code):
        return _beside_its_games(replace(agent, notes=code.notes[:1]), code, is_known=True)
    agent = replace(agent, notes=code.notes)
    if (sampler.partial or sampler.hurried) and safe == code.seats:
        agent = replace(agent, caveats=(*agent.caveats, _SAMPLED))
    return _beside_its_games(agent, code, is_known=False) if code.calls.changed and safe else agent


def _safe_seats(agent: Agent) -> tuple[str, ...]:
    graph, value = agent.graph, minimax(agent.graph)
    proofs = {seat: prove(graph, value, agent.policy, seat, False) for seat in agent.seats}
    return tuple(seat for seat, proof in proofs.items() if proof.secures_value)


def _walked(code: Code, graph: Graph, reading: Reading, also: Boards | None = None) -> Agent:
    ratings, fouls = np.zeros(len(graph.child)), {}

    def answer(boards: Boards) -> Floats:
        response, positions = code.respond(boards, reading), graph.locate(boards)
        legal = rules.legal_squares(code.board, boards)
        ratings[graph.moves_of(positions)] = response.ratings[legal]
        for place, square in code.fouls(boards, response.chances).items():
            fouls[int(positions[place])] = square
        return response.chances

    policy, asked, _ = walk(graph, answer, code.seats)
    if also is not None:
        positions = graph.locate(also)
        policy[graph.moves_of(positions)] = answer(also)[rules.legal_squares(code.board, also)]
        asked[positions] = True
    return Agent(code.name, graph, ratings, policy, asked, code.seats, fouls=fouls)


def _with_other_readings(agent: Agent, code: Code) -> Agent:
    others, caveats, is_safe = [], list(code.caveats), bool(_safe_seats(agent))
    for options, condition, changes in code.variants():
        # Only a tie rule takes moves away, so only that can save an agent that is beaten.
        if not (is_safe or "ties" in changes):
            continue
        reading = code.reading.model_copy(update=changes | {"faults": "forfeit"})
        try:
            if reading.stateful:
                other = stateful_agent(code, agent.graph, reading, _REPLAY_SECONDS)
            else:
                other = _walked(code, agent.graph, reading)
            others.append(Alternative(options, condition, other.policy))
        except LostError:
            raise
        except (InputError, UnfinishedError):  # where only this reading would take it
            caveats.append(f"If {condition}, this verdict may not hold: try `{options}`.")
    return replace(agent, alternatives=tuple(others), caveats=tuple(caveats))


def _beside_its_games(agent: Agent, code: Code, is_known: bool) -> Agent:
    """Compare it with the agent that starts each game afresh. `is_known` if they must differ."""
    graph, about, is_checked = agent.graph, code.calls.about, False
    if about["restarts"] and not code.sampler.drew:
        with suppress(UnfinishedError, InputError):
            policy = stateful_agent(code, graph, code.reading, _REPLAY_SECONDS).policy
            afresh = Alternative("--stateful", "it starts each game afresh", policy)
            agent = replace(agent, alternatives=(*agent.alternatives, afresh))
            met = np.any([turns_reached(graph, policy, SEATS[seat]) for seat in agent.seats], 0)
            is_known |= not np.isclose(policy, agent.policy)[graph.per_move(met)].all()
            is_checked = True
    if is_known:
        return replace(agent, caveats=(_REMEMBERS, *agent.caveats))
    if not is_checked and (about["restarts"] or about["is_object"]):
        return replace(agent, caveats=(*agent.caveats, _MAY_REMEMBER))
    return agent
