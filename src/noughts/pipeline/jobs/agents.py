"""Read, prove and evaluate one of a user's files."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from noughts.adapters.loading import load_agent
from noughts.adapters.options import flags_as_settings, make_reading
from noughts.agents.agent import TableAgent
from noughts.agents.strategy import Effort
from noughts.games.catalog import GameSettings
from noughts.pipeline.jobs.graph import open_game
from noughts.pipeline.jobs.judging import judged, odds_rows
from noughts.support.files import write_arrays, write_json


def read_agent(
    board: GameSettings,
    spec: str,
    options: dict[str, Any],
    opponents: list[str],
    effort: Effort,
    games: int,
    graph: Path,
    solved: Path,
    policy: Path,
    record: Path,
) -> str:
    agent, table = load_agent(spec, open_game(board, graph), make_reading(options)), {}
    agent = agent.tabulated() if agent.game.has_graph else agent
    verdict, proof = judged(agent, agent, effort, solved)
    read_as = flags_as_settings(" ".join([*verdict.caveats, *verdict.notes]))
    proof |= {
        "seats": " ".join(agent.seats),
        "read_as": read_as,
        "evidence": verdict.evidence or "",
    }
    if isinstance(agent, TableAgent):
        # The tournament judges it again, in both seats, and must come to the same verdicts.
        stops = {
            seat: found.stopped_by or "sampled"
            for seat, found in verdict.seats.items()
            if found.suboptimal is None or found.stopped_by
        }
        told = json.dumps({"stops": stops, "histories": list(agent.histories.items())})
        table = {"policy": agent.policy, "known": agent.known, "told": np.array(told)}
    write_arrays(policy, table)
    write_json(record, {"proof": proof, "odds": odds_rows(agent, opponents, games)})
    return read_as


def leave_out(error: Exception, policy: str, record: str) -> None:
    """What stands in for an agent that failed. It has no checksum, so the next run tries again."""
    write_arrays(Path(policy), {})
    write_json(Path(record), {"error": flags_as_settings(str(error))})
