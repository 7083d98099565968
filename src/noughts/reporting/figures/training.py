"""Figures of one training run."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from noughts.games.lines.board import Board
from noughts.reporting import findings
from noughts.reporting.figures import style
from noughts.support.wording import count, percent

COUNT_LABEL = "sub-optimal positions"
RATE_LABEL = "mistake rate"
GAMES_LABEL = "training games"
RATE_NOTE = (
    "The mistake rate is the chance of giving up value, in a sample of positions that is the same "
    "for every agent."
)
CORRECTIONS_NOTE = (
    "Corrections are the positions in which the solver must replace the agent's move, for it to "
    "get the game's value against every defence."
)
# Each is thinner than the one under it, so that equal lines both show.
_OUTCOMES = {"win": (style.WIN, 2.6), "draw": (style.DRAW, 1.7), "loss": (style.LOSS, 1.1)}


def suboptimal(
    checkpoints: pd.DataFrame, learner: str, published: Mapping[int, int] | None = None
) -> Figure:
    """`published` is a curve to draw beside it: sub-optimal positions by games."""
    figure = style.Chart(
        f"The {learner} learner is {findings.safety(checkpoints)}",
        "Each dot is an exhaustive proof of one checkpoint, in both seats. A position is "
        "sub-optimal if the agent can reach it and may then play a move that worsens its value.",
        height=style.plot_height(),
    )
    axes = figure.subplots()
    played = findings.as_played(checkpoints, checkpoints)
    games = played["games_played"]
    draw_proofs(axes, games, played)
    if published:
        draw_published(axes, published, games.min(), games.max())
    fit_axes(axes)
    style.legend_below(figure, axes)
    return figure


def mistakes(checkpoints: pd.DataFrame, learner: str) -> Figure:
    """For a large board: the mistake rate, and the corrections wherever they were counted."""
    played = findings.as_played(checkpoints, checkpoints)
    played = played.assign(episodes=played["games_played"])
    walked = played.dropna(subset="corrections")
    panels = 1 + (len(walked) > 0)
    across = style.fitting(panels, each=3.2)
    figure = style.Chart(
        f"The {learner} learner is {findings.safety(checkpoints)}",
        f"{RATE_NOTE} {CORRECTIONS_NOTE if len(walked) else ''}".strip(),
        height=min(3.4, 0.6 * style.room()) * style.rows_for(panels, across),
    )
    grid = style.panels(figure, panels, across, share_y=False)
    draw_mistake_rates(grid[0], played)
    style.log_axis(grid[0], "x", played["episodes"], GAMES_LABEL)
    if len(walked):
        draw_proofs(grid[1], walked["episodes"], walked, "corrections")
        style.log_axis(grid[1], "x", walked["episodes"], GAMES_LABEL)
        style.log_axis(grid[1], "y", walked["corrections"], "corrections")
    style.legend_below(figure, *grid)
    return figure


def draw_mistake_rates(axes: Axes, proofs: pd.DataFrame) -> None:
    ends = proofs["mistake_rate_low"], proofs["mistake_rate_high"]
    axes.fill_between(proofs["episodes"], *ends, color=style.FAINT, lw=0, label="95% interval")
    draw_proofs(axes, proofs["episodes"], proofs, "mistake_rate")
    axes.set_ylim(bottom=0)
    style.percent_axis(axes, RATE_LABEL)


def snapshots(table: pd.DataFrame) -> Figure:
    """The same curve for each series of a user's own snapshots."""
    series = [rows for _, rows in table.groupby("agent", sort=False) if len(rows) > 1]
    if not series:
        figure = style.Chart("No series has two snapshots that could be judged", "", height=0.6)
        figure.add_subplot(title="nothing to draw").set_axis_off()
        return figure
    across = style.fitting(min(len(series), 2), each=3.2)
    safe, last = sum(rows["secures_value"].iloc[-1] for rows in series), series[0].iloc[-1]
    figure = style.Chart(
        f"{last['agent']} is {findings.standing(series[0])} in {last['snapshot']}"
        if len(series) == 1
        else f"Of {len(series)} series, {safe} are {findings.goal(table)} when last judged",
        "Each dot is the verdict on one snapshot, in the seats that it plays.",
        height=min(3.3, 0.6 * style.room()) * style.rows_for(len(series), across),
    )
    grid = style.panels(figure, len(series), across, share_y=False)
    for axes, rows in zip(grid, series, strict=True):
        axes.set_title(style.cut(rows["agent"].iloc[0]))
        if findings.is_counted(rows):
            draw_proofs(axes, rows["episodes"], rows)
            style.log_axis(axes, "y", rows["suboptimal"], COUNT_LABEL)
        else:
            draw_mistake_rates(axes, rows)
        if rows["episodes"].max() > 2 * len(rows):
            style.log_axis(axes, "x", rows["episodes"], GAMES_LABEL)
        else:
            axes.set_xlabel("snapshot")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend_below(figure, *grid)
    return figure


def draw_proofs(
    axes: Axes, places: Iterable[int], proofs: pd.DataFrame, column: str = "suboptimal"
) -> None:
    """The curve of one column, with safe checkpoints, unsafe ones and relapses told apart."""
    at, counts, safe = np.array(list(places)), proofs[column], proofs["secures_value"]
    unsafe = findings.short_of_goal(proofs)
    is_open = proofs["stopped_by"] != "" if "stopped_by" in proofs else safe & False
    axes.plot(at, counts, color=style.INK, lw=style.scaled(1.3))
    for chosen, marker, fill, edge, label in (
        (~safe & ~is_open & ~proofs["relapse"], "o", "white", style.LOSS, unsafe),
        (is_open, "s", "white", style.INK, "undecided"),
        (proofs["relapse"], "X", style.LOSS, style.LOSS, "relapse"),
        (safe, "o", style.WIN, style.WIN, findings.goal(proofs)),
    ):
        if chosen.any():
            dots = at[chosen], counts[chosen]
            axes.plot(*dots, marker, mfc=fill, mec=edge, mew=style.scaled(1.6), label=label)
    axes.grid(axis="y")


def fit_axes(axes: Axes, *more_counts: pd.Series) -> None:
    """To the curves of sub-optimal positions that have been drawn."""
    games, counts = np.concatenate([line.get_xydata() for line in axes.lines]).T
    style.log_axis(axes, "x", games, GAMES_LABEL)
    style.log_axis(axes, "y", np.concatenate([counts, *more_counts]), COUNT_LABEL)


def draw_published(axes: Axes, published: Mapping[int, int], first: int, last: int) -> None:
    shown = {games: left for games, left in published.items() if first <= games <= last}
    curve = list(shown), list(shown.values())
    axes.plot(*curve, ".--", color=style.PUBLISHED, label="published run", zorder=1.9)


def odds(opponents: pd.DataFrame, checkpoints: pd.DataFrame) -> Figure:
    final = findings.final_odds(opponents)
    first, across = final.iloc[0], style.fitting(min(len(final), 3), each=2.1)
    across = 1 if across == 2 and len(final) == 3 else across
    figure = style.Chart(
        f"{findings.after(checkpoints)} the agent wins {percent(first['win'])} against "
        f"{first['opponent']} and loses {percent(first['loss'])}",
        f"Shares of {first['games']:,} games from random openings, half in each seat, with "
        "95% intervals."
        if "games" in final
        else "Exact odds, averaged over both seats. The ceiling is the win rate of that opponent's "
        "hunter: the best possible for a player that never gives up value.",
        height=min(3.2, 0.44 * style.room()) * style.rows_for(len(final), across),
    )
    grid = style.panels(figure, len(final), across)
    for place, (axes, name) in enumerate(zip(grid, final["opponent"], strict=True)):
        rows = opponents[(opponents["opponent"] == name) & (opponents["seat"] == "both")]
        rows = findings.as_played(rows, checkpoints)
        games = rows["games_played"]
        for outcome, (colour, width) in _OUTCOMES.items():
            curve, width = (games, rows[outcome]), style.scaled(width)
            axes.plot(*curve, ".-", color=colour, lw=width, ms=3.6 * width, label=outcome)
            if f"{outcome}_low" in rows:
                ends = rows[f"{outcome}_low"], rows[f"{outcome}_high"]
                axes.fill_between(games, *ends, color=colour, alpha=0.2, lw=0)
        if rows["ceiling"].notna().all():
            axes.axhline(rows["ceiling"].iloc[0], color=style.INK, ls=":", label="ceiling on wins")
        axes.set(title=f"against {style.cut(name)}", ylim=(-0.03, 1.03))
        style.log_axis(axes, "x", games, GAMES_LABEL)
        style.percent_axis(axes, "" if place % across else "probability")
    style.legend_below(figure, grid[0])
    return figure


def openings(
    table: pd.DataFrame, checkpoints: pd.DataFrame, board: Board, rating_meaning: str
) -> Figure:
    # Once a learner has stopped, its later checkpoints are all the same.
    played = findings.games_played(checkpoints).drop_duplicates()
    played = played[played > 0] if played.any() else played
    shown = played.iloc[np.unique(np.linspace(0, len(played) - 1, 4).round().astype(int))]
    # All the boards share one set of axes, whose unit is a square.
    wide, high = board.columns + 0.4, board.rows + 0.7
    across = style.fitting(len(shown), each=0.45 * wide)
    down = style.rows_for(len(shown), across)
    square_size = min(0.68, 0.97 * style.room() / (wide * across), 6 / high)
    figure = style.Chart(
        findings.opening(table, checkpoints, board),
        f"{rating_meaning} It plays the outlined squares. Small figures number the squares.",
        height=0.1 + square_size * high * down,
    )
    axes = figure.add_subplot(xlim=(0, wide * across), ylim=(high * down, 0), aspect="equal")
    axes.set_axis_off()
    font = style.scaled(min(10, 21 * square_size))
    for place, (episodes, games) in enumerate(shown.items()):
        left, top = wide * (place % across) + 0.2, high * (place // across) + 0.6
        title = Text(left + board.columns / 2, top - 0.15, count(games, "game"), ha="center")
        ratings = table[table["episodes"] == episodes]
        for part in (title, *_squares(ratings, board, (left, top), font)):
            axes.add_artist(part).set(in_layout=False, clip_on=False)
    return figure


def _squares(
    ratings: pd.DataFrame, board: Board, corner: tuple[float, float], font: float
) -> Iterator[Artist]:
    """One board. A square that no first move can reach, as under gravity, has no rating."""
    rated = {row["square"]: row for row in ratings.to_dict("records")}
    full_colour = max(1, ratings["rating"].abs().max())  # a user's learner may rate on any scale
    for square in range(1, board.squares + 1):
        row, column = divmod(square - 1, board.columns)
        x, y = corner[0] + column, corner[1] + row
        yield Rectangle((x, y), 1, 1, fc=style.FAINT, ec=style.DRAW, lw=0.6, zorder=0)
        yield Text(x + 0.08, y + 0.08, str(square), va="top", size=0.7 * font)
        if square in rated:
            rating, is_played = rated[square]["rating"], rated[square]["played"]
            edge, width = (style.INK, style.scaled(2.2)) if is_played else (style.DRAW, 0.6)
            fill = style.LOSS_TO_WIN(0.5 + 0.42 * rating / full_colour)
            yield Rectangle((x, y), 1, 1, fc=fill, ec=edge, lw=width, zorder=1 + is_played)
            text = format(rating, "z.2f" if full_colour < 10 else ".3g")
            yield Text(x + 0.5, y + 0.6, text, ha="center", va="center", size=font)
