"""Prove and evaluate one checkpoint."""

from pathlib import Path
from typing import Any

from noughts.agents.agent import TableAgent
from noughts.agents.catalog import player
from noughts.agents.strategy import Effort
from noughts.core.odds import odds_by_seat
from noughts.core.oracle import Minimax
from noughts.judging.judge import ceiling, proof_record
from noughts.judging.measures import corrected_walks, measures
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import agent_of
from noughts.pipeline.jobs.graph import map_graph
from noughts.pipeline.jobs.solved import read_solved
from noughts.support.files import write_json


def verify(graph: Path, solved: Path, effort: Effort, checkpoint: Path, proof: Path) -> None:
    run = load_checkpoint(checkpoint, map_graph(graph))
    agent, openings = run.table(checkpoint.name, in_full=False), run.graph.moves(0)
    record = {"episodes": run.episodes, **proof_record(agent), "games_played": run.played}
    asked = agent_of(run.model)  # corrections lead where its table has no ratings
    walks = corrected_walks(asked, Minimax(run.graph), effort)
    record |= measures(asked, read_solved(solved), walks)
    record["notes"] = " ".join(agent.notes)
    record["opening"] = agent.ratings[openings].tolist()
    record["opening_squares"] = (run.graph.square[openings] + 1).tolist()
    write_json(proof, record)


def evaluate(graph: Path, opponents: list[str], checkpoint: Path, odds: Path) -> None:
    run = load_checkpoint(checkpoint, map_graph(graph))
    rows = odds_rows(run.table(checkpoint.name, in_full=False), opponents)
    write_json(odds, [{"episodes": run.episodes, **row} for row in rows])


def odds_rows(agent: TableAgent, opponents: list[str]) -> list[dict[str, Any]]:
    graph, policy = agent.graph, agent.policy
    return [
        {"opponent": name, "seat": seat, **chances._asdict()}
        for name in opponents
        for seat, chances in odds_by_seat(graph, policy, player(name, graph).policy).items()
    ]


def ceilings(graph: Path, opponents: list[str], rows: Path) -> None:
    game = map_graph(graph)
    found = [
        {"opponent": name, "seat": seat, "ceiling": chance}
        for name in opponents
        for seat, chance in ceiling(game, player(name, game).policy).items()
    ]
    write_json(rows, found)
