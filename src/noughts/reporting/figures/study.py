"""Figures of the study. A learner has its method's colour."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from noughts.agents.catalog import YARDSTICKS
from noughts.reporting import study_findings as say
from noughts.reporting.figures import style
from noughts.reporting.figures.training import (
    GAMES_LABEL,
    draw_published,
    fit_axes,
)
from noughts.reporting.findings import goal
from noughts.reporting.intervals import FEWEST_SEEDS
from noughts.support.wording import count, short

_GAMES = "stays_securing_value"


def band(
    study: pd.DataFrame, curves: pd.DataFrame, published: Mapping[int, int] | None = None
) -> Figure:
    """`published` is a curve to draw beside the learner of that name."""
    row = say.band_learner(study)
    curve, colour = curves[curves["learner"] == row["learner"]], colour_of(row)
    figure = style.Chart(
        say.band(study),
        f"Every run is proved at each point. {_seeds(study)}.",
        height=style.plot_height(),
    )
    axes = figure.subplots()
    edges = curve["suboptimal_low"], curve["suboptimal_high"]
    label = "central 95% of seeds"
    axes.fill_between(curve["episodes"], *edges, color=colour, alpha=0.3, lw=0, label=label)
    axes.plot(curve["episodes"], curve["suboptimal"], color=colour, label="median seed")
    if published and row["learner"] == "published":
        draw_published(axes, published, 0, row["episodes"])
    fit_axes(axes, *edges)
    axes.grid(axis="y")
    style.legend_below(figure, axes)
    return figure


def share(study: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    figure = style.Chart(
        say.reliability(study),
        f"The share of seeds proved {goal(study)}, from 0 to 100% in each row. {_seeds(study)}.",
        height=0.9 + min(0.42, 0.07 * style.room()) * len(study),
    )
    axes = figure.subplots()
    bases = -1.3 * np.arange(len(study))
    for base, (_, row) in zip(bases, study.iterrows(), strict=True):
        curve, colour = curves[curves["learner"] == row["learner"]], colour_of(row)
        games, height = curve["episodes"], base + curve["share_secures_value"]
        edges = base + curve["share_low"], base + curve["share_high"]
        axes.fill_between(games, base, base + 1, color=style.FAINT, alpha=0.5, lw=0)
        axes.fill_between(games, *edges, color=colour, alpha=0.15, lw=0)
        axes.fill_between(games, base, height, color=colour, alpha=0.45, lw=0)
        axes.plot(games, height, color=colour, lw=style.scaled(1.2))
    axes.set_yticks(bases + 0.5, list(map(style.cut, study["learner"])))
    axes.set_ylim(bases[-1] - 0.15, 1.1)
    axes.set_ylabel(textwrap.fill(f"seeds {goal(study)}, 0 to 100%", 6 * len(study) + 12))
    style.log_axis(axes, "x", curves["episodes"], GAMES_LABEL)
    as_rows(axes)
    axes.plot([], [], color=style.MUTED, label="share of seeds")
    axes.fill_between([], [], color=style.MUTED, alpha=0.15, lw=0, label="95% Wilson interval")
    style.legend_below(figure, axes)
    return figure


def ablations(study: pd.DataFrame) -> Figure:
    side_by_side = style.room() > 6
    figure = style.Chart(
        say.title(study),
        f"{say.intervals(study)}, on the fine grid. Win rates are "
        "exact, for the final agent. Dotted lines are the ceilings for a player that never gives "
        "up value.",
        height=1.1 + 0.28 * len(study) if side_by_side else 2.0 + 0.36 * len(study),
    )
    if side_by_side:
        speed, *wins = figure.subplots(1, 3, sharey=True, width_ratios=[1.7, 1, 1])
    else:
        speed, *wins = figure.subplot_mosaic("aa;bc", sharey=True).values()
    for place, (_, row) in enumerate(study.iterrows()):
        columns = [_GAMES, *(f"win_{name}" for name in YARDSTICKS)]
        for axes, column in zip((speed, *wins), columns, strict=True):
            middle, low, high = estimate(row, column)
            axes.plot([low, high], [place, place], color=colour_of(row), lw=style.scaled(2))
            axes.plot(middle, place, "o", color=colour_of(row), ms=style.scaled(5.5))
    games_or_never(speed, "x", study)
    for axes, name in zip(wins, YARDSTICKS, strict=True):
        _win_axis(axes, study, name)
    speed.set_yticks(range(len(study)), list(map(style.cut, study["learner"])))
    speed.set_ylim(len(study) - 0.4, -0.6)
    for axes in (speed, *wins):
        as_rows(axes)
        axes.grid(axis="y")
    return figure


def trade_off(study: pd.DataFrame) -> Figure:
    figure = style.Chart(
        say.aggression(study),
        "Lower is safe sooner, and further right wins more in the end. "
        f"{say.intervals(study)}. Dotted lines are the ceilings.",
        height=min(4.2, 0.85 * style.room()),
    )
    columns = style.panels(figure, 2, across=2)
    markers = {colour_of(row): cycle("os^vDPX<>*") for _, row in study.iterrows()}
    for _, row in study.iterrows():
        marker, colour = next(markers[colour_of(row)]), colour_of(row)
        games, *games_range = estimate(row, _GAMES)
        for axes, name in zip(columns, YARDSTICKS, strict=True):
            wins, *wins_range = estimate(row, f"win_{name}")
            axes.plot(
                wins_range, [games] * 2, [wins] * 2, games_range, color=colour, lw=style.scaled(1)
            )
            look: dict[str, Any] = {"mec": "white", "mew": style.scaled(0.6), "ms": style.scaled(8)}
            axes.plot(wins, games, marker, color=colour, label=style.cut(row["learner"]), **look)
    games_or_never(columns[0], "y", study)
    for axes, name in zip(columns, YARDSTICKS, strict=True):
        _win_axis(axes, study, name)
        axes.grid(axis="y")
    style.legend_below(figure, columns[0])
    return figure


def colour_of(row: pd.Series) -> str:
    return style.METHODS.get(row["method"], style.MUTED)


def _seeds(study: pd.DataFrame) -> str:
    return f"{count(study['seeds'].iloc[0], 'seed')} per learner"


def _never(episodes: int) -> int:
    """Where a censored run is drawn: clear of the last real count."""
    return 4 * max(episodes, 10)


def estimate(row: pd.Series, column: str) -> list[float]:
    """A median and the ends of its interval, which too few seeds don't have."""
    ends = ("_low", "_high") if row["seeds"] >= FEWEST_SEEDS else ("", "")
    values = [row[column + end] for end in ("", *ends)]
    return [_never(row["episodes"]) if pd.isna(value) else value for value in values]


def games_or_never(axes: Axes, which: str, study: pd.DataFrame) -> None:
    episodes = study["episodes"].iloc[0]
    least = min(episodes, *(estimate(row, _GAMES)[1] for _, row in study.iterrows()))
    start = 10 ** int(np.log10(max(least, 1)))
    ticks = [10**power for power in range(11) if start <= 10**power <= episodes]
    if len(ticks) < 3:
        ticks = [m * tick for tick in ticks for m in (1, 2, 5) if m * tick <= episodes]
    ticks = [0, *ticks] if least == 0 else ticks
    getattr(axes, f"set_{which}scale")("symlog", linthresh=start / 2, linscale=0.3)
    axes.set(**{f"{which}lim": (start / 1.3 if least else -0.2, _never(episodes) * 1.5)})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_ticks([*ticks, _never(episodes)], [*map(short, ticks), "not yet"])
    axis.set_ticks([], minor=True)
    axis.set_label_text(games_label(study))


def games_label(study: pd.DataFrame) -> str:
    return textwrap.fill(f"games until it stays {goal(study)}", 32)


def _win_axis(axes: Axes, study: pd.DataFrame, opponent: str) -> None:
    axes.axvline(study[f"ceiling_{opponent}"].iloc[0], color=style.INK, ls=":", zorder=1)
    axes.set_xlabel((" " if style.room() > 8 else "\n").join(["wins against", opponent]))
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(4 if style.room() > 8 else 3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def as_rows(axes: Axes) -> None:
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
