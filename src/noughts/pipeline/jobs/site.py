"""The page on which a person plays the checkpoints."""

from pathlib import Path

from noughts.judging.verdict import Verdict
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import map_graph
from noughts.reporting.csv_files import read_table
from noughts.reporting.site.training import searched_training_page, training_page
from noughts.support.files import read_json, write_text


def site_page(
    graph: Path,
    name: str,
    learner: Method,
    seed: int,
    saved: list[Path],
    checkpoints: Path,
    opponents: Path,
    index: Path,
) -> None:
    game = map_graph(graph)
    runs = (load_checkpoint(path, game) for path in saved)
    agents = ((run.episodes, run.table(f"checkpoint:{run.episodes}")) for run in runs)
    tables = read_table(checkpoints), read_table(opponents)
    write_text(index, training_page(game, name, learner, seed, agents, *tables))


def searched_page(
    name: str,
    learner: Method,
    seed: int,
    saved: list[Path],
    checkpoints: Path,
    opponents: Path,
    index: Path,
) -> None:
    """On a large board, what was `saved` is each checkpoint's verdict."""
    verdicts = [Verdict.from_dict(read_json(path)["verdict"]) for path in saved]
    tables = read_table(checkpoints), read_table(opponents)
    write_text(index, searched_training_page(name, learner, seed, verdicts, *tables))
