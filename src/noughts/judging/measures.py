"""The measures that a checkpoint or a snapshot gets on every board, as columns of a table."""

from typing import Any

from noughts.agents.agent import Agent, Doubt
from noughts.agents.corrections import needs, walk_seat
from noughts.agents.strategy import Effort, Strategy
from noughts.game.oracle import Oracle
from noughts.judging.mistake_rate import SolvedPositions, can_be_asked, mistake_rate
from noughts.support.errors import InputError


def corrected_walks(agent: Agent, oracle: Oracle, effort: Effort) -> dict[str, Strategy]:
    """By seat, for those that best play doesn't lose. Empty if the agent can't be walked."""
    if agent.own_corrections:
        return dict(agent.own_corrections)
    wanted = needs(oracle, agent.seats) if can_be_asked(agent) else {}
    try:
        return {seat: walk_seat(agent, seat, wanted[seat], effort, oracle) for seat in wanted}
    except InputError:  # code may fail where only a correction leads
        return {}


def measures(agent: Agent, solved: SolvedPositions, walks: dict[str, Strategy]) -> dict[str, Any]:
    """None stands for what wasn't counted."""
    rate = mistake_rate(agent, solved)
    is_complete = bool(walks) and all(walk.is_complete for walk in walks.values())
    # No corrections would amount to a proof, and so need the same evidence.
    if any(isinstance(agent.basis(seat), Doubt) for seat in walks):
        is_complete &= any(walk.corrections for walk in walks.values())
    return {
        "mistake_rate": rate and rate.mean,
        "positions_sampled": rate and rate.sampled,
        "positions_walked": sum(w.positions for w in walks.values()) if is_complete else None,
        "corrections": sum(w.corrections for w in walks.values()) if is_complete else None,
    }
