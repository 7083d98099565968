"""Gather what the cache holds into tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from noughts.games.catalog import GameSettings
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import open_graph
from noughts.pipeline.jobs.runs import read_runs
from noughts.reporting import study, tables
from noughts.reporting.csv_files import read_table, write_table
from noughts.reporting.paper import TABLES
from noughts.support.files import read_json, write_text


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


def tournament_tables(results: list[Path], tournament: Path, players: Path) -> None:
    write_table(tables.pairings(read_json(*results)), tournament)
    write_table(tables.players(read_json(*results)), players)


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
    board: GameSettings,
    groups: list[tuple[str, Method, dict[str, Any]]],
    seeds: range,
    coarse: tuple[int, ...],
    summary: Path,
    runs: Path,
    curves: Path,
    graph: Path | None = None,
    folders: Sequence[str] = (),
    **files: list[Path],
) -> None:
    """Tabulate a study or a sweep. A group is a name, a learner and what was varied.

    With a graph, the `files` are `batches`, which lie in one of the `folders` for each group.
    Otherwise they are `proofs` and `odds`, by group, then by seed, then by games.
    """
    if graph:
        known = study.yardsticks(open_graph(board, graph))
        every = (read_runs(files["batches"], folder, seeds) for folder in folders)
    else:
        proofs, odds = (list(map(read_json, files[kind])) for kind in ("proofs", "odds"))
        known = {"best_play": proofs[0]["best_play"], "ceilings": {}}
        every = (own for own in study.gathered(proofs, odds, len(groups), seeds))
    read = (
        study.Group(name, learner, own, varied)
        for (name, learner, varied), own in zip(groups, every, strict=True)
    )
    found = study.tabulate(read, known | {"board": board.name}, coarse)
    for table, path in zip(found, (summary, runs, curves), strict=True):
        write_table(table, path)


def latex_table(game: str, table: Path, tex: Path) -> None:
    """Write a table for a paper. Its caption gives the `game` in words, in place of its name."""
    write_text(tex, TABLES[table.stem](read_table(table).assign(board=game)))
