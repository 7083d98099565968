"""Prove and evaluate an agent on a board that is too large to list."""

from pathlib import Path
from typing import Any

import numpy as np

from noughts.adapters.loading import load_agent
from noughts.adapters.options import flags_as_settings, make_reading
from noughts.agents.agent import Agent, Doubt
from noughts.agents.catalog import Player
from noughts.agents.strategy import Effort
from noughts.core.oracle import game_value
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.solver import Solver
from noughts.judging.arena import sampled_results
from noughts.judging.judge import judge_counted, verdict_record
from noughts.judging.measures import corrected_walks, measures
from noughts.judging.verdict import Verdict
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.pipeline.jobs.solved import read_solved
from noughts.support.files import write_arrays, write_json


def verify(learner: Method, effort: Effort, checkpoint: Path, solved: Path, proof: Path) -> None:
    run = load_checkpoint(checkpoint, learner=learner)
    agent, empty = run.agent(f"checkpoint:{run.episodes}"), rules.positions_of(run.board, [])
    verdict, row = _judged(agent, effort, solved)
    squares = np.flatnonzero(rules.legal_squares(run.board, empty)[0])
    record = {"episodes": run.episodes, **row, "games_played": run.played}
    doubts = [basis.sentence] if isinstance(basis := run.model.basis(), Doubt) else []
    record["notes"] = " ".join([*agent.notes, *doubts])
    record["opening"] = agent.rate(empty)[0, squares].tolist()
    record["opening_squares"] = (squares + 1).tolist()
    write_json(proof, record | {"verdict": verdict.to_dict()})


def evaluate(
    learner: Method, opponents: list[str], games: int, checkpoint: Path, odds: Path
) -> None:
    run = load_checkpoint(checkpoint, learner=learner)
    rows = _results(run.agent(checkpoint.name), opponents, games)
    write_json(odds, [{"episodes": run.episodes, **row} for row in rows])


def read_agent(
    board: Board,
    spec: str,
    options: dict[str, Any],
    opponents: list[str],
    effort: Effort,
    games: int,
    solved: Path,
    policy: Path,
    record: Path,
) -> str:
    agent = load_agent(spec, board, make_reading(options))
    verdict, row = _judged(agent, effort, solved)
    read_as = flags_as_settings(" ".join([*verdict.caveats, *verdict.notes]))
    row |= {"seats": " ".join(agent.seats), "read_as": read_as, "evidence": verdict.evidence or ""}
    write_arrays(policy, {})  # there is no table for a tournament
    write_json(record, {"proof": row, "odds": _results(agent, opponents, games)})
    return read_as


def _judged(agent: Agent, effort: Effort, solved: Path) -> tuple[Verdict, dict[str, Any]]:
    solver = Solver(agent.board)
    walks = corrected_walks(agent, solver, effort)
    verdict = judge_counted(agent, effort, game_value(solver), walks)
    row = verdict_record(verdict) | measures(agent, read_solved(solved), walks)
    return verdict, {"stopped_by": ""} | row


def _results(agent: Agent, opponents: list[str], games: int) -> list[dict[str, Any]]:
    rows = []
    for name in opponents:
        opponent = Player(name, agent.board)
        counts = {seat: sampled_results(agent, opponent, seat, games) for seat in agent.seats}
        if len(counts) == 2:
            counts["both"] = np.sum(list(counts.values()), axis=0).tolist()
        for seat, (win, draw, loss) in counts.items():
            total = win + draw + loss
            shares = {"win": win / total, "draw": draw / total, "loss": loss / total}
            rows.append({"opponent": name, "seat": seat, **shares, "games": total})
    return rows
