"""Draw the tables. Each figure is a list of files, one for each format."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from noughts.reporting.csv_files import read_table
from noughts.reporting.figures import simulation, study, sweep, tournament, training
from noughts.reporting.figures.openings import openings as first_moves
from noughts.reporting.figures.style import save
from noughts.reporting.look import Look

Files = list[Path]
Curve = dict[int, int] | None


def simulation_figures(
    look: Look, random_games: Path, convergence: Path, bars: Files, running: Files
) -> None:
    save(partial(simulation.bars, read_table(random_games)), bars, look)
    save(partial(simulation.convergence, read_table(convergence)), running, look)


def training_figures(
    look: Look,
    grid: Sequence[int] | None,
    learner: str,
    published: Curve,
    rating_meaning: str,
    checkpoints: Path,
    opponents: Path,
    openings: Path,
    faults: Files,
    odds: Files,
    ratings: Files,
) -> None:
    proofs = read_table(checkpoints)
    save(partial(training.mistakes, proofs, learner, published), faults, look)
    save(partial(training.odds, read_table(opponents), proofs), odds, look)
    save(partial(first_moves, read_table(openings), proofs, grid, rating_meaning), ratings, look)


def tournament_figures(look: Look, pairings: Path, players: Path, chart: Files) -> None:
    """Exact odds get a heat map, and sampled games get their ratings."""
    if "rating" in (table := read_table(players)):
        save(partial(tournament.ratings, table), chart, look)
    else:
        save(partial(tournament.heat_map, read_table(pairings), table), chart, look)


def agents_figures(look: Look, checkpoints: Path, snapshots: Files) -> None:
    save(partial(training.snapshots, read_table(checkpoints)), snapshots, look)


def study_figures(
    look: Look, published: Curve, summary: Path, points: Path, **charts: Files
) -> None:
    """Draw the `charts` that are asked for. A game that isn't listed has only `curves`."""
    learners, over_time = read_table(summary), read_table(points)
    draw = {
        "band": partial(study.band, learners, over_time, published),
        "curves": partial(study.learning_curves, learners, over_time),
        "share": partial(study.share, learners, over_time),
        "ablations": partial(study.ablations, learners),
        "trade_off": partial(study.trade_off, learners),
    }
    for name, files in charts.items():
        save(draw[name], files, look)


def sweep_figures(look: Look, summary: Path, curves: Path, cells: Files, lines: Files) -> None:
    save(partial(sweep.cells, read_table(summary)), cells, look)
    save(partial(sweep.curves, read_table(summary), read_table(curves)), lines, look)
