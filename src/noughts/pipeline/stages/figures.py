"""Draw the tables."""

from pathlib import Path

from noughts.game.board import Board
from noughts.reporting.csv_files import Table
from noughts.reporting.figures import simulation as simulation_figures
from noughts.reporting.figures import study as study_figures
from noughts.reporting.figures import tournament as tournament_figures
from noughts.reporting.figures import training as training_figures
from noughts.reporting.figures.style import save


def simulation(
    random_games: Table, convergence: Table, random_games_figure: Path, convergence_figure: Path
) -> None:
    save(simulation_figures.bars(random_games), random_games_figure)
    save(simulation_figures.convergence(convergence), convergence_figure)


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
    save(training_figures.suboptimal(checkpoints, learner, as_published), suboptimal_figure)
    save(training_figures.odds(opponents), odds_figure)
    save(training_figures.openings(openings, board, rating_meaning), openings_figure)


def tournament(tournament: Table, players: Table, tournament_figure: Path) -> None:
    save(tournament_figures.heat_map(tournament, players), tournament_figure)


def study(
    board: Board,
    study: Table,
    study_curves: Table,
    study_band_figure: Path,
    study_share_figure: Path,
    study_ablations_figure: Path,
    study_trade_off_figure: Path,
) -> None:
    save(study_figures.band(study, study_curves, board.is_standard), study_band_figure)
    save(study_figures.share(study, study_curves), study_share_figure)
    save(study_figures.ablations(study), study_ablations_figure)
    save(study_figures.trade_off(study), study_trade_off_figure)


def agents(agent_checkpoints: Table, agent_snapshots_figure: Path) -> None:
    save(training_figures.snapshots(agent_checkpoints), agent_snapshots_figure)
