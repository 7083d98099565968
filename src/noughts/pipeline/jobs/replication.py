"""The tables that exist only for the write-ups."""

from pathlib import Path

from noughts.games.lines.board import STANDARD
from noughts.pipeline.jobs.graph import open_graph
from noughts.pipeline.jobs.runs import read_runs
from noughts.replication import two_bots
from noughts.replication.claims import claims_table
from noughts.reporting import tables
from noughts.reporting.csv_files import write_table
from noughts.support.files import read_json


def two_bots_match(graph: Path, seed: int, table: Path) -> None:
    write_table(two_bots.table(open_graph(STANDARD, graph), seed), table)


def claims(
    graph: Path,
    folders: dict[str, str],
    seeds: range,
    batches: list[Path],
    replay: Path,
    table: Path,
) -> None:
    runs = {name: read_runs(batches, folder, seeds) for name, folder in folders.items()}
    replayed = tables.random_games(read_json(replay))
    write_table(claims_table(open_graph(STANDARD, graph), replayed, runs), table)
