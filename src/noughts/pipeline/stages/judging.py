"""Prove and evaluate one checkpoint."""

from pathlib import Path
from typing import Any

from noughts.game.graph import Graph
from noughts.judging.odds import odds_by_seat
from noughts.judging.records import proof_record
from noughts.judging.verdict import ceiling
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.players.catalog import player
from noughts.support.arrays import Floats


def verify(graph: MappedGraph, episodes: int, checkpoint: Path, proof: Path) -> None:
    agent = load_checkpoint(checkpoint, graph).agent(checkpoint.name)
    opening = agent.ratings[: len(graph.moves(0))].tolist()
    write_json(proof, {"episodes": episodes, **proof_record(agent), "opening": opening})


def evaluate(
    graph: MappedGraph, episodes: int, opponents: list[str], checkpoint: Path, odds: Path
) -> None:
    policy = load_checkpoint(checkpoint, graph).agent(checkpoint.name).policy
    write_json(odds, [{"episodes": episodes, **row} for row in odds_rows(graph, policy, opponents)])


def odds_rows(graph: Graph, policy: Floats, opponents: list[str]) -> list[dict[str, Any]]:
    return [
        {"opponent": name, "seat": seat, **chances._asdict()}
        for name in opponents
        for seat, chances in odds_by_seat(graph, policy, player(name, graph).policy).items()
    ]


def ceilings(graph: MappedGraph, opponents: list[str], rows: Path) -> None:
    found = [
        {"opponent": name, "seat": seat, "ceiling": chance}
        for name in opponents
        for seat, chance in ceiling(graph, player(name, graph).policy).items()
    ]
    write_json(rows, found)
