"""The games that the page steps through: an agent's losses, and the way to each mistake."""

import math
from collections.abc import Iterable
from typing import Any

from noughts.agents.agent import TableAgent
from noughts.core.minimax import minimax
from noughts.core.policy import forfeit_chance
from noughts.judging.causes import Causes
from noughts.judging.mistakes import Mistake, mistakes
from noughts.judging.seats import SeatVerdict
from noughts.support.wording import listed, percent

FORFEIT = 0  # in place of a square
OTHER = {"X": "O", "O": "X"}
_WORST_FIRST = ["forfeit", "blunder", "missed_win", "slow_win"]
_LOST_ANYWAY = "No move is marked as fatal, since best play loses this seat too."
_NOT_FOUND = "The fatal move is unknown: the solver couldn\u2019t see far enough to name it."


def seat_replay(seat: str, found: SeatVerdict, agent: TableAgent | None) -> dict[str, Any] | None:
    """A game in which the agent loses in `seat`, or else one in which it lets a forced win slip."""
    if found.losing_line is not None:
        return _loss(seat, found, agent)
    if agent and found.unbeatable and found.is_good is False:
        return _missed_win(seat, agent)
    return None


def _loss(seat: str, found: SeatVerdict, agent: TableAgent | None) -> dict[str, Any]:
    line, fatal = found.losing_line or [], found.fatal_move
    forfeits = bool(fatal and fatal.forfeit)
    chance = _chance(agent, seat, line, forfeits) if agent and not agent.histories else None
    slip = fatal and {
        "kind": "forfeit" if forfeits else "blunder",
        "ply": fatal.ply - 1,
        "square": FORFEIT if forfeits else fatal.square,
        "tried": fatal.square,
        "right": fatal.better,
        "cause": _joined(fatal.causes),
    }
    return {
        "name": "loss",
        "seat": OTHER[seat],
        "winner": OTHER[seat],
        "squares": line + [FORFEIT] * forfeits,
        "slip": slip,
        "unmarked": _LOST_ANYWAY if found.is_lost_anyway else _NOT_FOUND,
        "sure": chance == 1,  # whether the visitor can count on it
        "repeats": _repeats(chance),
    }


def _missed_win(seat: str, agent: TableAgent) -> dict[str, Any]:
    row = next(row for row in mistakes(agent) if (row.seat, row.kind) == (seat, "missed_win"))
    ((kind, before, square, right, cause),) = mistake_rows(agent, [row])
    slip = {"kind": kind, "ply": len(before), "square": square, "tried": square}
    return {
        "name": "loss",
        "seat": OTHER[seat],
        "winner": None,
        "squares": [*before, square],
        "slip": slip | {"right": right, "cause": cause},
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


def mistake_rows(agent: TableAgent, rows: Iterable[Mistake]) -> list[list[Any]]:
    """As address.js reads them, with the worst kinds first."""
    causes = Causes(agent, minimax(agent.graph))

    def cause(row: Mistake) -> str:
        square = None if row.kind == "forfeit" else row.played
        return _joined(causes.of_move(int(agent.graph.locate(row.board[None])[0]), square))

    return [
        [row.kind, row.reached_by, row.played, row.right, cause(row)]
        for row in sorted(rows, key=lambda row: _WORST_FIRST.index(row.kind))
    ]


def _joined(causes: list[str]) -> str:
    return listed(causes) if causes else ""
