"""Several learners' curves on one pair of axes: their mistakes, and their win rates."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noughts.reporting import study_findings as say
from noughts.reporting.figures import style
from noughts.reporting.figures.training import (
    CORRECTIONS_NOTE,
    COUNT_LABEL,
    GAMES_LABEL,
    RATE_LABEL,
    RATE_NOTE,
)
from noughts.reporting.findings import is_counted
from noughts.support.wording import count

_COUNTS = {"suboptimal": COUNT_LABEL, "corrections": "corrections"}
_SHARES = {"mistake_rate": RATE_LABEL, "win_random": "wins against random"}
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))  # for print without colour


def learning_curves(study: pd.DataFrame, points: pd.DataFrame) -> Figure:
    shown = _chosen(study)
    columns = [name for name in _COUNTS | _SHARES if name in points and points[name].notna().any()]
    across = style.fitting(len(columns), each=2.9)
    figure = style.Chart(
        say.title(shown) if is_counted(study) else say.closest(shown),
        " ".join(_notes(study, shown, columns)),
        height=min(3.6, 0.6 * style.room()) * style.rows_for(len(columns), across),
    )
    grid = style.panels(figure, len(columns), across, share_y=False)
    for axes, column in zip(grid, columns, strict=True):
        known = points[points["learner"].isin(shown["learner"])].dropna(subset=column)
        _draw(axes, shown, known, column)
    style.legend_below(figure, *grid)
    return figure


def _chosen(study: pd.DataFrame) -> pd.DataFrame:
    """As many as have a colour: the first of each method, and then the quickest of the others."""
    ranked = study.assign(is_later=study["method"].duplicated())
    ranked = ranked.sort_values(["is_later", "stays_securing_value"], kind="stable")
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
    if "corrections" in columns:
        notes.append(CORRECTIONS_NOTE)
    if "mistake_rate" in columns:
        notes.append(RATE_NOTE)
    return [*notes, f"Win rates are {'exact' if is_counted(study) else 'from sample games'}."]


def _draw(axes: Axes, study: pd.DataFrame, points: pd.DataFrame, column: str) -> None:
    ends = [f"{column}_low", f"{column}_high"]
    marker = "" if is_counted(study) else "."  # a large board has only a few checkpoints
    for name, colour, dashes in zip(study["learner"], _colours(study), _DASHES, strict=False):
        curve = points[points["learner"] == name]
        games, low, high = curve["episodes"], *(curve[end] for end in ends)
        axes.fill_between(games, low, high, color=colour, alpha=0.18, lw=0)
        axes.plot(
            games, curve[column], color=colour, ls=dashes, marker=marker, label=style.cut(name)
        )
    style.log_axis(axes, "x", points["episodes"], GAMES_LABEL)
    if column in _COUNTS:
        style.log_axis(axes, "y", points[ends], _COUNTS[column])
        axes.grid(axis="y")
    else:
        style.percent_axis(axes, _SHARES[column])
    if column == "mistake_rate":
        axes.set_ylim(bottom=0)
    if column == "win_random":  # or one sample game in 400 would fill the panel
        axes.set_ylim(min(axes.get_ylim()[0], 0.9), 1.005)
    ceiling = study["ceiling_random"].iloc[0]
    if column == "win_random" and pd.notna(ceiling):
        axes.axhline(ceiling, color=style.INK, ls=":", lw=style.scaled(1), label="ceiling on wins")
