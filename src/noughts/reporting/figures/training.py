"""Figures of one training run."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from noughts.game.board import Board
from noughts.replication import published
from noughts.reporting import findings
from noughts.reporting.figures import style
from noughts.support.wording import count, percent

GAMES_LABEL = "training games"
# Each is thinner than the one under it, so that equal lines both show.
_OUTCOMES = {"win": (style.WIN, 2.6), "draw": (style.DRAW, 1.7), "loss": (style.LOSS, 1.1)}


def suboptimal(checkpoints: pd.DataFrame, learner: str, as_published: bool) -> Figure:
    figure = style.new_figure(
        f"The {learner} learner is {findings.safety(checkpoints)}",
        "Each dot is an exhaustive proof of one checkpoint, in both seats. A position is "
        "sub-optimal if the agent can reach it and may then play a move that worsens its value.",
        height=4.2,
    )
    axes = figure.subplots()
    last = checkpoints["episodes"].max()
    draw_proofs(axes, checkpoints["episodes"], checkpoints)
    if as_published:
        draw_published(axes, last)
    style.log_axis(axes, "x", last, GAMES_LABEL)
    style.legend_below(figure, axes)
    return figure


def snapshots(table: pd.DataFrame) -> Figure:
    """The same curve for each series of a user's own snapshots."""
    series = [rows for _, rows in table.groupby("agent", sort=False) if len(rows) > 1]
    safe = sum(rows["secures_value"].iloc[-1] for rows in series)
    figure = style.new_figure(
        findings.own_agent(series[0])
        if len(series) == 1
        else f"Of {len(series)} series, {safe} ended {findings.goal(table)}",
        "Each dot is an exhaustive proof of one snapshot, in the seats that it plays.",
        height=0.6 + 3.2 * style.rows_for(len(series), 2),
    )
    grid = style.panels(figure, len(series), across=2, share_y=False)
    for axes, rows in zip(grid, series, strict=True):
        draw_proofs(axes, rows["episodes"], rows)
        axes.set_title(rows["agent"].iloc[0])
        if rows["episodes"].max() > 2 * len(rows):
            style.log_axis(axes, "x", rows["episodes"].max(), GAMES_LABEL)
        else:
            axes.set_xlabel("snapshot")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend_below(figure, *grid)
    return figure


def draw_proofs(axes: Axes, places: Iterable[int], proofs: pd.DataFrame) -> None:
    """The sub-optimal curve, with safe checkpoints, unsafe ones and relapses told apart."""
    at, counts, safe = np.array(list(places)), proofs["suboptimal"], proofs["secures_value"]
    unsafe = "beatable" if findings.is_drawn_game(proofs) else "can fall short of the game's value"
    axes.plot(at, counts, color=style.INK, lw=1.3)
    for chosen, marker, fill, edge, label in (
        (~safe & ~proofs["relapse"], "o", "white", style.LOSS, unsafe),
        (proofs["relapse"], "X", style.LOSS, style.LOSS, "relapse"),
        (safe, "o", style.WIN, style.WIN, findings.goal(proofs)),
    ):
        if chosen.any():
            axes.plot(at[chosen], counts[chosen], marker, mfc=fill, mec=edge, mew=1.6, label=label)
    style.log_axis(axes, "y", counts.max(), "sub-optimal positions", start=1)
    axes.grid(axis="y")


def draw_published(axes: Axes, last: int) -> None:
    shown = {games: left for games, left in published.SUBOPTIMAL.items() if games <= last}
    curve = list(shown), list(shown.values())
    axes.plot(*curve, ".--", color=style.PUBLISHED, label="published run", zorder=1.9)


def odds(opponents: pd.DataFrame) -> Figure:
    final = findings.final_odds(opponents)
    first = final.iloc[0]
    figure = style.new_figure(
        f"After {count(first['episodes'], 'game')} the agent wins {percent(first['win'])} against "
        f"{first['opponent']} and loses {percent(first['loss'])}",
        "Exact odds, averaged over both seats. The ceiling is the win rate of that opponent's "
        "hunter: the best possible for a player that never gives up value.",
        height=0.5 + 3.1 * style.rows_for(len(final), 3),
    )
    grid = style.panels(figure, len(final), across=3)
    for place, (axes, name) in enumerate(zip(grid, final["opponent"], strict=True)):
        rows = opponents[(opponents["opponent"] == name) & (opponents["seat"] == "both")]
        for outcome, (colour, width) in _OUTCOMES.items():
            curve = rows["episodes"], rows[outcome]
            axes.plot(*curve, ".-", color=colour, lw=width, ms=3.6 * width, label=outcome)
        axes.axhline(rows["ceiling"].iloc[0], color=style.INK, ls=":", label="ceiling on wins")
        axes.set(title=f"against {name}", ylim=(-0.03, 1.03))
        style.log_axis(axes, "x", first["episodes"], GAMES_LABEL)
        style.percent_axis(axes, "" if place % 3 else "probability")
    style.legend_below(figure, grid[0])
    return figure


def openings(table: pd.DataFrame, board: Board, rating_meaning: str) -> Figure:
    counts = table["episodes"].unique()
    counts = counts[counts > 0] if counts.any() else counts
    shown = counts[np.unique(np.linspace(0, len(counts) - 1, 4).round().astype(int))]
    across = 4 if board.columns <= 4 else 1
    square_size = min(0.68, 8 / (board.columns * across), 6 / board.rows)
    figure = style.new_figure(
        findings.opening(table),
        f"{rating_meaning} It plays the outlined squares. Small figures number the squares.",
        height=(0.45 + square_size * board.rows) * style.rows_for(len(shown), across),
    )
    for axes, episodes in zip(style.panels(figure, len(shown), across), shown, strict=True):
        _draw_ratings(axes, table[table["episodes"] == episodes], board)
        axes.set_title(count(episodes, "game"), loc="center")
    return figure


def _draw_ratings(axes: Axes, ratings: pd.DataFrame, board: Board) -> None:
    for _, square in ratings.sort_values("played").iterrows():
        row, column = divmod(square["square"] - 1, board.columns)
        edge, width = (style.INK, 2.2) if square["played"] else (style.DRAW, 0.6)
        fill = style.LOSS_TO_WIN(0.5 + square["rating"] * 0.42)
        axes.add_patch(Rectangle((column, row), 1, 1, fc=fill, ec=edge, lw=width, clip_on=False))
        axes.text(column + 0.5, row + 0.56, f"{square['rating']:z.2f}", ha="center", va="center")
        axes.text(column + 0.08, row + 0.08, square["square"], va="top", size=6.5)
    axes.set(xlim=(-0.1, board.columns + 0.1), ylim=(board.rows + 0.1, -0.1), aspect="equal")
    axes.set_axis_off()
