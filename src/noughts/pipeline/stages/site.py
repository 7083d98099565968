"""The page on which a person plays the checkpoints."""

from pathlib import Path

from noughts.pipeline.stages.arguments import AnyLearner, Json
from noughts.reporting.csv_files import Table
from noughts.reporting.site.page import Run, page_html
from noughts.support.files import write_text


def page(
    name: str,
    learner: AnyLearner,
    seed: int,
    checkpoints: Table,
    opponents: Table,
    moves: Json,
    game: Json,
    players: Json,
    index: Path,
) -> None:
    run = Run(name, learner, seed, checkpoints, opponents, moves)
    write_text(index, page_html(run, game, players))
