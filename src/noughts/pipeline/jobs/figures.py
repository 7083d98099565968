"""The job that draws figures from tables."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from noughts.reporting.figures import runs, study
from noughts.reporting.figures.style import save
from noughts.reporting.look import Look
from noughts.reporting.tables import read_table

# By a figure's name: the function that draws it, and its arguments, which name tables or settings.
_FIGURES: dict[str, tuple[Callable[..., Any], *tuple[str, ...]]] = {
    "random_games": (runs.bars, "random_games"),
    "convergence": (runs.convergence, "convergence"),
    "suboptimal": (runs.mistakes, "checkpoints", "learner", "published"),
    "mistakes": (runs.mistakes, "checkpoints", "learner", "published"),
    "odds": (runs.odds, "opponents", "checkpoints"),
    "openings": (runs.openings, "openings", "checkpoints", "grid", "rating_meaning"),
    "agent_snapshots": (runs.snapshots, "agent_checkpoints"),
    "tournament": (runs.heat_map, "tournament", "players"),
    "ratings": (runs.ratings, "ratings"),
    "study_band": (study.band, "study", "study_curves", "published"),
    "study_curves": (study.learning_curves, "study", "study_curves"),
    "study_share": (study.share, "study", "study_curves"),
    "study_ablations": (study.ablations, "study"),
    "study_trade_off": (study.trade_off, "study"),
    "sweep": (study.sweep_cells, "sweep"),
    "sweep_curves": (study.sweep_curves, "sweep", "sweep_curves"),
    "repair": (study.repairs, "repair", "study_curves", "comparisons"),
}


def draw(look: Look, tables: list[Path], figures: list[Path], **settings: Any) -> None:
    """Draw the figures that the files are named after. Each has a file for every format."""
    given = settings | {path.stem: read_table(path) for path in tables}
    for name, files in groupby(figures, lambda path: path.stem):
        function, *arguments = _FIGURES[name]
        save(partial(function, *(given[one] for one in arguments)), files, look)
