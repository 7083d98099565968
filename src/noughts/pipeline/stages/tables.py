"""Gather what the cache holds into tables."""

from pathlib import Path

from noughts.pipeline.stages.arguments import Json
from noughts.reporting import tables
from noughts.reporting.csv_files import write_table


def simulation(runs: list[Json], random_games: Path, convergence: Path) -> None:
    flat = [run for group in runs for run in group]
    write_table(tables.random_games(flat), random_games)
    write_table(tables.convergence(flat), convergence)


def training(
    proofs: list[Json],
    odds: list[Json],
    ceilings: Json,
    checkpoints: Path,
    opponents: Path,
    openings: Path,
) -> None:
    write_table(tables.checkpoints(proofs), checkpoints)
    write_table(tables.opponents(odds, ceilings), opponents)
    write_table(tables.openings(proofs), openings)


def tournament(
    results: Json, sheets: list[Json], tournament: Path, players: Path, two_bots: Path | None = None
) -> None:
    write_table(tables.pairings(results), tournament)
    write_table(tables.players(results), players)
    if two_bots:
        write_table(tables.stat_sheets(sheets[0]), two_bots)


def agents(
    labels: list[tuple[str, int]],
    records: list[Json],
    agent_checkpoints: Path,
    agent_opponents: Path,
) -> None:
    labelled = [
        {"agent": name, "episodes": number, **record}
        for (name, number), record in zip(labels, records, strict=True)
    ]
    write_table(tables.agent_checkpoints(labelled), agent_checkpoints)
    write_table(tables.agent_opponents(labelled), agent_opponents)
