"""The page on which a person plays the checkpoints."""

from pathlib import Path

from noughts.agents.agent import TableAgent
from noughts.judging.verdict import Verdict
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import map_graph
from noughts.reporting.csv_files import read_table
from noughts.reporting.site.training import Run, searched_training_page, training_page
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
    game, files = map_graph(graph), {int(path.stem): path for path in saved}

    def agent_at(episodes: int) -> TableAgent:
        return load_checkpoint(files[episodes], game).table(name)

    run = Run(name, learner, seed, read_table(checkpoints), read_table(opponents))
    write_text(index, training_page(game, run, agent_at))


def searched_page(
    name: str,
    learner: Method,
    seed: int,
    saved: list[Path],
    checkpoints: Path,
    opponents: Path,
    index: Path,
    playable: Path | None = None,
) -> None:
    """On a large board, what was `saved` is each checkpoint's verdict."""
    verdicts = {int(path.stem): Verdict.from_dict(read_json(path)["verdict"]) for path in saved}
    found = read_json(playable) if playable else {"networks": {}, "corrected": None}
    networks = {int(episodes): network for episodes, network in found["networks"].items()}
    corrected = found["corrected"] and Verdict.from_dict(found["corrected"])
    run = Run(name, learner, seed, read_table(checkpoints), read_table(opponents))
    write_text(index, searched_training_page(run, verdicts, networks, corrected))
