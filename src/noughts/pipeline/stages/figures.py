"""Draw the tables."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from noughts.game.board import Board
from noughts.replication.published import SUBOPTIMAL
from noughts.reporting.csv_files import Table
from noughts.reporting.figures import simulation as simulation_figures
from noughts.reporting.figures import study as study_figures
from noughts.reporting.figures import tournament as tournament_figures
from noughts.reporting.figures import training as training_figures
from noughts.reporting.figures.saving import save as save_as
from noughts.reporting.look import Look


def save(draw: Callable[[], Figure], path: Path) -> None:
    save_as(draw, [path], Look())


def simulation(
    random_games: Table, convergence: Table, random_games_figure: Path, convergence_figure: Path
) -> None:
    save(lambda: simulation_figures.bars(random_games), random_games_figure)
    save(lambda: simulation_figures.convergence(convergence), convergence_figure)


def training(
    board: Board,
    learner: str,
    as_published: bool,
    rating_meaning: str,
    checkpoints: Table,
    opponents: Table,
    openings: Table,
    suboptimal_figure: Path,
    odds_figure: Path,
    openings_figure: Path,
) -> None:
    save(
        lambda: training_figures.suboptimal(
            checkpoints, learner, SUBOPTIMAL if as_published else None
        ),
        suboptimal_figure,
    )
    save(lambda: training_figures.odds(opponents, checkpoints), odds_figure)
    save(
        lambda: training_figures.openings(openings, checkpoints, board, rating_meaning),
        openings_figure,
    )


def tournament(tournament: Table, players: Table, tournament_figure: Path) -> None:
    save(lambda: tournament_figures.heat_map(tournament, players), tournament_figure)


def study(
    board: Board,
    study: Table,
    study_curves: Table,
    study_band_figure: Path,
    study_share_figure: Path,
    study_ablations_figure: Path,
    study_trade_off_figure: Path,
) -> None:
    save(
        lambda: study_figures.band(study, study_curves, SUBOPTIMAL if board.is_standard else None),
        study_band_figure,
    )
    save(lambda: study_figures.share(study, study_curves), study_share_figure)
    save(lambda: study_figures.ablations(study), study_ablations_figure)
    save(lambda: study_figures.trade_off(study), study_trade_off_figure)


def agents(agent_checkpoints: Table, agent_snapshots_figure: Path) -> None:
    save(lambda: training_figures.snapshots(agent_checkpoints), agent_snapshots_figure)
