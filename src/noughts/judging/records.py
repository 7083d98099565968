"""An agent's proofs as one flat record, the row that tables show."""

from typing import Any

from noughts.agents.agent import Agent
from noughts.game.solver import minimax
from noughts.judging.proof import prove

BEST_PLAY = {1: "X wins", 0: "draw", -1: "O wins"}


def proof_record(agent: Agent) -> dict[str, Any]:
    """Totals cover the seats that the agent plays. A seat that it doesn't play is left empty."""
    value = minimax(agent.graph)
    by_seat = {seat: prove(agent.graph, value, agent.policy, seat) for seat in agent.seats}
    proofs, x, o = by_seat.values(), by_seat.get("X"), by_seat.get("O")
    return {
        "positions_known": int(agent.known.sum()),
        "suboptimal": sum(proof.suboptimal for proof in proofs),
        "suboptimal_x": x and x.suboptimal,
        "suboptimal_o": o and o.suboptimal,
        "blunders": sum(proof.blunders for proof in proofs),
        "missed_wins": sum(proof.missed_wins for proof in proofs),
        "unbeatable": all(proof.unbeatable for proof in proofs),
        "perfect": not any(proof.suboptimal for proof in proofs),
        "losing_line_x": " ".join(map(str, (x and x.losing_line) or [])),
        "losing_line_o": " ".join(map(str, (o and o.losing_line) or [])),
        "secures_value": all(proof.secures_value for proof in proofs),
        "best_play": BEST_PLAY[int(value[0])],
    }
