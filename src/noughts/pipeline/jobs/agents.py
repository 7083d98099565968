"""Read, prove and evaluate one of a user's files."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from noughts.adapters.loading import load_agent
from noughts.adapters.options import flags_as_settings, make_reading
from noughts.agents.strategy import Effort
from noughts.core.oracle import Minimax
from noughts.games.lines.board import Board
from noughts.judging.judge import proof_record, proved
from noughts.judging.measures import corrected_walks, measures
from noughts.pipeline.jobs.judging import odds_rows
from noughts.pipeline.jobs.solved import read_solved
from noughts.support.files import write_arrays, write_json


def read_agent(
    board: Board,
    spec: str,
    options: dict[str, Any],
    opponents: list[str],
    effort: Effort,
    solved: Path,
    policy: Path,
    record: Path,
) -> str:
    agent = load_agent(spec, board, make_reading(options)).tabulated()
    verdict = proved(agent, Minimax(agent.graph))
    read_as = flags_as_settings(" ".join([*verdict.caveats, *verdict.notes]))
    rows = odds_rows(agent, opponents)
    odds = [row for row in rows if row["seat"] in agent.seats or len(agent.seats) == 2]
    stops = {seat: found.stopped_by for seat, found in verdict.seats.items() if found.stopped_by}
    proof = proof_record(agent) | {"seats": " ".join(agent.seats), "read_as": read_as}
    proof |= {"evidence": verdict.evidence or ""}
    walks = corrected_walks(agent, Minimax(agent.graph), effort)
    proof |= measures(agent, read_solved(solved), walks)
    # The tournament judges it again, in both seats, and must come to the same verdicts.
    told = json.dumps({"stops": stops, "histories": list(agent.histories.items())})
    write_arrays(policy, {"policy": agent.policy, "known": agent.known, "told": np.array(told)})
    write_json(record, {"proof": proof, "odds": odds})
    return read_as


def leave_out(error: Exception, policy: str, record: str) -> None:
    """What stands in for an agent that failed. It has no checksum, so the next run tries again."""
    write_arrays(Path(policy), {})
    write_json(Path(record), {"error": flags_as_settings(str(error))})
