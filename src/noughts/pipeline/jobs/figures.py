"""Draw the tables. Each figure is a list of files, one for each format."""

from functools import partial
from pathlib import Path

from noughts.games.lines.board import Board
from noughts.reporting.csv_files import read_table
from noughts.reporting.figures import simulation, study, sweep, tournament, training
from noughts.reporting.figures.curves import learning_curves
from noughts.reporting.figures.saving import save
from noughts.reporting.findings import is_counted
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
    board: Board,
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
    proofs, first_moves = read_table(checkpoints), read_table(openings)
    if is_counted(proofs):
        save(partial(training.suboptimal, proofs, learner, published), faults, look)
    else:
        save(partial(training.mistakes, proofs, learner), faults, look)
    save(partial(training.odds, read_table(opponents), proofs), odds, look)
    save(partial(training.openings, first_moves, proofs, board, rating_meaning), ratings, look)


def tournament_figures(look: Look, pairings: Path, players: Path, heat_map: Files) -> None:
    save(partial(tournament.heat_map, read_table(pairings), read_table(players)), heat_map, look)


def arena_figures(look: Look, table: Path, ratings: Files) -> None:
    save(partial(tournament.ratings, read_table(table)), ratings, look)


def agents_figures(look: Look, checkpoints: Path, snapshots: Files) -> None:
    save(partial(training.snapshots, read_table(checkpoints)), snapshots, look)


def study_figures(
    look: Look,
    published: Curve,
    summary: Path,
    points: Path,
    band: Files,
    curves: Files,
    share: Files,
    ablations: Files,
    trade_off: Files,
) -> None:
    learners, over_time = read_table(summary), read_table(points)
    save(partial(study.band, learners, over_time, published), band, look)
    save(partial(learning_curves, learners, over_time), curves, look)
    save(partial(study.share, learners, over_time), share, look)
    save(partial(study.ablations, learners), ablations, look)
    save(partial(study.trade_off, learners), trade_off, look)


def searched_study_figures(look: Look, summary: Path, points: Path, curves: Files) -> None:
    save(partial(learning_curves, read_table(summary), read_table(points)), curves, look)


def sweep_figures(look: Look, summary: Path, curves: Path, cells: Files, lines: Files) -> None:
    save(partial(sweep.cells, read_table(summary)), cells, look)
    save(partial(sweep.curves, read_table(summary), read_table(curves)), lines, look)
