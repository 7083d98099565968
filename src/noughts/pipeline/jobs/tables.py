"""Gather what the cache holds into tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from noughts.games.lines.board import Board
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import map_graph
from noughts.pipeline.jobs.runs import read_runs
from noughts.reporting import study, tables
from noughts.reporting.csv_files import write_table
from noughts.support.files import read_json


def simulation_tables(runs: list[Path], random_games: Path, convergence: Path) -> None:
    flat = [run for file in runs for run in read_json(file)]
    write_table(tables.random_games(flat), random_games)
    write_table(tables.convergence(flat), convergence)


def training_tables(
    proofs: list[Path],
    odds: list[Path],
    ceilings: list[Path],
    checkpoints: Path,
    opponents: Path,
    openings: Path,
) -> None:
    records = list(map(read_json, proofs))
    write_table(tables.checkpoints(records), checkpoints)
    best = [row for file in ceilings for row in read_json(file)]
    write_table(tables.opponents(list(map(read_json, odds)), best), opponents)
    write_table(tables.openings(records), openings)


def tournament_tables(results: Path, tournament: Path, players: Path) -> None:
    write_table(tables.pairings(read_json(results)), tournament)
    write_table(tables.players(read_json(results)), players)


def agents_tables(
    labels: list[dict[str, Any]],
    records: list[Path],
    checkpoints: Path,
    opponents: Path,
    errors: Path,
) -> None:
    found = [label | read_json(file) for label, file in zip(labels, records, strict=True)]
    judged = [record for record in found if "error" not in record]
    failed = [record for record in found if "error" in record]
    nothing = pd.DataFrame(columns=["agent", "episodes"])
    write_table(tables.agent_checkpoints(judged) if judged else nothing, checkpoints)
    write_table(tables.agent_opponents(judged) if judged else nothing, opponents)
    write_table(pd.DataFrame(failed, columns=["agent", "snapshot", "episodes", "error"]), errors)


def runs_tables(
    graph: Path,
    groups: list[tuple[str, Method, dict[str, Any], str]],
    seeds: range,
    coarse: tuple[int, ...],
    batches: list[Path],
    summary: Path,
    runs: Path,
    curves: Path,
) -> None:
    """A study or a sweep. A group is a name, a learner, what was varied, and its runs' folder."""
    read = (
        study.Group(name, learner, read_runs(batches, folder, seeds), varied)
        for name, learner, varied, folder in groups
    )
    found = study.tabulate(read, study.yardsticks(map_graph(graph)), coarse=coarse)
    for table, path in zip(found, (summary, runs, curves), strict=True):
        write_table(table, path)


def searched_runs_tables(
    board: Board,
    groups: list[tuple[str, Method, dict[str, Any]]],
    seeds: range,
    coarse: tuple[int, ...],
    proofs: list[Path],
    odds: list[Path],
    summary: Path,
    runs: Path,
    curves: Path,
) -> None:
    """The same from single checkpoints, which come by group, then by seed, then by games."""
    records = list(map(read_json, proofs))
    every = study.gathered(records, list(map(read_json, odds)), len(groups), seeds)
    read = (
        study.Group(name, learner, own, varied)
        for (name, learner, varied), own in zip(groups, every, strict=True)
    )
    known = {"board": board.name, "best_play": records[0]["best_play"], "ceilings": {}}
    for table, path in zip(
        study.tabulate(read, known, coarse), (summary, runs, curves), strict=True
    ):
        write_table(table, path)
