"""The games that the page steps through: an agent's losses, and the way to each mistake."""

import math
from collections.abc import Iterable
from typing import Any

from noughts.agents.agent import TableAgent, forfeit_chance
from noughts.judging.mistakes import Mistake
from noughts.judging.seats import SeatVerdict
from noughts.support.wording import percent

FORFEIT = 0  # in place of a square
OTHER = {"X": "O", "O": "X"}
_WORST_FIRST = ["forfeit", "blunder", "missed_win", "slow_win"]


def loss_replay(seat: str, found: SeatVerdict, agent: TableAgent | None) -> dict[str, Any]:
    """The game that the agent loses in `seat`, and whether the visitor can count on it."""
    line, fatal = found.losing_line or [], found.fatal_move
    forfeits = bool(fatal and fatal.forfeit)
    chance = _chance(agent, seat, line, forfeits) if agent and not agent.histories else None
    slip = fatal and {
        "kind": "forfeit" if forfeits else "blunder",
        "ply": fatal.ply - 1,
        "square": FORFEIT if forfeits else fatal.square,
        "tried": fatal.square,
        "right": fatal.better,
    }
    return {
        "name": "loss",
        "seat": OTHER[seat],
        "winner": OTHER[seat],
        "squares": line + [FORFEIT] * forfeits,
        "slip": slip,
        "sure": chance == 1,
        "repeats": _repeats(chance),
    }


def _chance(agent: TableAgent, seat: str, line: list[int], forfeits: bool) -> float:
    """How often it gives the line's replies. This is exactly 1 only if it never has a choice."""
    graph, moves = agent.graph, agent.graph.follow(line)
    positions = [0, *graph.child[moves].tolist()]
    taken, choices = [], 0
    for ply in range("XO".index(seat), len(line) + forfeits, 2):
        forfeit = forfeit_chance(graph, agent.policy, positions[ply])
        taken.append(float(agent.policy[moves[ply]]) if ply < len(line) else forfeit)
        choices += (agent.policy[graph.moves(positions[ply])] > 0).sum() + (forfeit > 0) - 1
    return min(max(math.prod(taken), 1e-9), 1 - 1e-9) if choices else 1


def _repeats(chance: float | None) -> str:
    if chance is None:
        return "It gave the replies of that game when it was judged, and may not always."
    if chance == 1:
        return "It always gives the replies of that game."
    often = f"{percent(chance)} of the time"
    return f"It gives the replies of that game {often}, so the same moves may not win."


def mistake_rows(mistakes: Iterable[Mistake]) -> list[list[Any]]:
    """As address.js reads them, with the worst kinds first."""
    return [
        [row.kind, row.reached_by, row.played, row.right]
        for row in sorted(mistakes, key=lambda row: _WORST_FIRST.index(row.kind))
    ]
