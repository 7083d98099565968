"""The page on which a person plays the checkpoints."""

from pathlib import Path

from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import map_graph
from noughts.reporting.csv_files import read_table
from noughts.reporting.site.training import training_page
from noughts.support.files import write_text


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
    agents = ((run.episodes, run.agent(f"checkpoint:{run.episodes}")) for run in runs)
    tables = read_table(checkpoints), read_table(opponents)
    write_text(index, training_page(game, name, learner, seed, agents, *tables))
