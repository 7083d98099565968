"""Figures of a study, and of the experiment on repair. A learner has its method's colour."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from noughts.reporting import repair
from noughts.reporting import study_findings as say
from noughts.reporting.figures import marks, style
from noughts.reporting.figures.marks import GAMES_LABEL, colour_of
from noughts.reporting.findings import goal, is_counted
from noughts.reporting.measures import UNTIL_SAFE, measured, yardsticks_in
from noughts.support.wording import count

_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))  # for print without colour
_STARTS = {
    "mistakes": ("from its mistakes (repair)", style.WIN, "-"),
    "random": ("at random (the control)", style.PUBLISHED, "--"),
    "usual": ("as usual", style.MUTED, ":"),
}


def learning_curves(study: pd.DataFrame, points: pd.DataFrame) -> style.Chart:
    """Draw several learners' curves together, in a panel for each measure that was taken."""
    shown, columns = _chosen(study), measured(points, *marks.COUNTS, *marks.SHARES)
    across = style.fitting(len(columns), each=2.9)
    figure = style.Chart(
        say.title(shown) if is_counted(study) else say.closest(shown),
        " ".join(_notes(study, shown, columns)),
        height=min(3.6, 0.6 * style.room()) * style.rows_for(len(columns), across),
    )
    grid = style.panels(figure, len(columns), across, share_y=False)
    for axes, column in zip(grid, columns, strict=True):
        known = points[points["learner"].isin(shown["learner"])].dropna(subset=column)
        _curves(axes, shown, known, column)
    return style.with_legend(figure)


def _chosen(study: pd.DataFrame) -> pd.DataFrame:
    """As many as have a colour: the first of each method, and then the quickest of the others."""
    ranked = study.assign(is_later=study["method"].duplicated())
    ranked = ranked.sort_values(["is_later", UNTIL_SAFE], kind="stable")
    chosen: pd.DataFrame = study.loc[sorted(ranked.index[: len(style.SERIES)])]
    return chosen


def _colours(study: pd.DataFrame) -> list[str]:
    """The first learner of a method has that method's colour, as in the other figures."""
    is_first = ~study["method"].duplicated()
    own = [
        style.METHODS.get(method) if first else None
        for method, first in zip(study["method"], is_first, strict=True)
    ]
    spare = (colour for colour in style.SERIES if colour not in own)
    return [colour or next(spare) for colour in own]


def _notes(study: pd.DataFrame, shown: pd.DataFrame, columns: list[str]) -> list[str]:
    seeds = study["seeds"].iloc[0]
    notes = ["Each line is one run."]
    if seeds > 1:
        notes = [f"Each line is the median of {seeds:,} seeds, and its band their central 95%."]
    if shown["repairs"].any() or (shown["method"] == "bounds").any():
        notes.append("A run that stops early keeps its last value.")
    if len(shown) < len(study):
        notes.append(
            f"Of {count(len(study), 'learner')}, these are the first of each method and the "
            "quickest others."
        )
    notes += [marks.NOTES[column] for column in columns if column in marks.NOTES]
    return [*notes, f"Win rates are {'exact' if is_counted(study) else 'from sample games'}."]


def _curves(axes: Axes, study: pd.DataFrame, points: pd.DataFrame, column: str) -> None:
    marker = "" if is_counted(study) else "."  # a large board has only a few checkpoints
    for name, colour, dashes in zip(study["learner"], _colours(study), _DASHES, strict=False):
        curve, label = points[points["learner"] == name], style.cut(name)
        marks.band(axes, curve, column, colour, alpha=0.18)
        axes.plot(
            curve["episodes"], curve[column], color=colour, ls=dashes, marker=marker, label=label
        )
    marks.fit(axes, column, points["episodes"], points[marks.ends(column)])
    if column == "mistake_rate":
        axes.set_ylim(bottom=0)
    if column == "win_random":  # or one sample game in 400 would fill the panel
        axes.set_ylim(min(axes.get_ylim()[0], 0.9), 1.005)
    ceiling = study["ceiling_random"].iloc[0]
    if column == "win_random" and pd.notna(ceiling):
        axes.axhline(ceiling, color=style.INK, ls=":", lw=style.scaled(1), label="ceiling on wins")


def band(
    study: pd.DataFrame, curves: pd.DataFrame, published: Mapping[int, int] | None = None
) -> style.Chart:
    """`published` is a curve to draw beside the learner of that name."""
    row = say.band_learner(study)
    curve, colour = curves[curves["learner"] == row["learner"]], colour_of(row)
    figure = style.Chart(
        say.band(study),
        f"Every run is proved at each point. {_seeds(study)}.",
        height=style.plot_height(),
    )
    axes = figure.subplots()
    marks.band(axes, curve, "suboptimal", colour, alpha=0.3, label="central 95% of seeds")
    axes.plot(curve["episodes"], curve["suboptimal"], color=colour, label="median seed")
    if published and row["learner"] == "published":
        marks.published_run(axes, published, 0, row["episodes"])
    marks.fit_to_lines(axes, "suboptimal", curve[marks.ends("suboptimal")])
    return style.with_legend(figure)


def share(study: pd.DataFrame, curves: pd.DataFrame) -> style.Chart:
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
    marks.as_rows(axes)
    axes.plot([], [], color=style.MUTED, label="share of seeds")
    axes.fill_between([], [], color=style.MUTED, alpha=0.15, lw=0, label="95% Wilson interval")
    return style.with_legend(figure)


def ablations(study: pd.DataFrame) -> style.Chart:
    side_by_side, opponents = style.room() > 6, yardsticks_in(study)
    figure = style.Chart(
        say.title(study),
        f"{say.intervals(study)}, on the fine grid. Win rates are exact, for the final agent."
        + _has_ceilings(study)
        * " Dotted lines are the ceilings for a player that never gives up value.",
        height=1.1 + 0.28 * len(study) if side_by_side else 2.0 + 0.36 * len(study),
    )
    top = [UNTIL_SAFE] * len(opponents)
    layout: Any = [[UNTIL_SAFE, *opponents]] if side_by_side else [top, opponents]
    widths = [1.7] + [1] * len(opponents) if side_by_side else None
    speed, *wins = figure.subplot_mosaic(layout, sharey=True, width_ratios=widths).values()
    marks.medians(speed, study, UNTIL_SAFE, ms=style.scaled(5.5))
    marks.games_or_never(speed, "x", study)
    speed.set_yticks(range(len(study)), list(map(style.cut, study["learner"])))
    for axes, name in zip(wins, opponents, strict=True):
        marks.medians(axes, study, f"win_{name}", ms=style.scaled(5.5))
        _win_axis(axes, study, name)
    return figure


def trade_off(study: pd.DataFrame) -> style.Chart:
    figure = style.Chart(
        say.aggression(study),
        f"Lower is safe sooner, and further right wins more in the end. {say.intervals(study)}."
        + _has_ceilings(study) * " Dotted lines are the ceilings.",
        height=min(4.2, 0.85 * style.room()),
    )
    opponents = yardsticks_in(study)
    columns = style.panels(figure, len(opponents), across=len(opponents))
    look: dict[str, Any] = {"mec": "white", "mew": style.scaled(0.6), "ms": style.scaled(8)}
    for axes, name in zip(columns, opponents, strict=True):
        markers = {colour_of(row): cycle("os^vDPX<>*") for _, row in study.iterrows()}
        for _, row in study.iterrows():
            marker, colour = next(markers[colour_of(row)]), colour_of(row)
            games, *down = marks.estimate(row, UNTIL_SAFE)
            wins, *along = marks.estimate(row, f"win_{name}")
            axes.plot(along, [games] * 2, [wins] * 2, down, color=colour, lw=style.scaled(1))
            axes.plot(wins, games, marker, color=colour, label=style.cut(row["learner"]), **look)
        _win_axis(axes, study, name)
        axes.grid(axis="y")
    marks.games_or_never(columns[0], "y", study)
    return style.with_legend(figure)


def _seeds(study: pd.DataFrame) -> str:
    return f"{count(study['seeds'].iloc[0], 'seed')} per learner"


def _has_ceilings(study: pd.DataFrame) -> bool:
    return bool(measured(study, "ceiling_random"))


def _win_axis(axes: Axes, study: pd.DataFrame, opponent: str) -> None:
    if pd.notna(ceiling := study[f"ceiling_{opponent}"].iloc[0]):
        axes.axvline(ceiling, color=style.INK, ls=":", zorder=1)
    axes.set_xlabel((" " if style.room() > 8 else "\n").join(["wins against", opponent]))
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(4 if style.room() > 8 else 3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def repairs(arms: pd.DataFrame, curves: pd.DataFrame, compared: pd.DataFrame) -> style.Chart:
    """Draw the experiment on repair. A kind of start keeps its colour in both panels."""
    figure = style.Chart(
        repair.title(compared),
        f"The share of {count(arms['seeds'].iloc[0], 'seed')} whose network is proved unbeatable, "
        "with 95% Wilson bands. Repair owes its starts to the solver.",
        height=0.9 * style.plot_height(),
    )
    methods = arms["method"].unique()
    panels = style.panels(figure, len(methods), across=len(methods))
    for axes, method in zip(panels, methods, strict=True):
        for starts, (label, colour, dashes) in _STARTS.items():
            curve = curves[(curves["learner"] == f"{method}-{starts}") & (curves["episodes"] > 0)]
            games = curve["episodes"]
            marks.band(axes, curve, "share", colour, alpha=0.15)
            axes.plot(games, curve["share_unbeatable"], dashes, color=colour, label=label)
        style.games_axis(axes, min(100, games.max()), games.max(), GAMES_LABEL)
        style.percent_axis(axes)
        axes.set(title=method, ylim=(-0.02, 1.02))
    panels[0].set_ylabel("seeds unbeatable")
    return style.with_legend(figure, title="Half of the games start")
