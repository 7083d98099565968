"""What several figures draw in one way: bands, medians with intervals, and their axes."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from noughts.reporting.estimates import FEWEST_SEEDS
from noughts.reporting.figures import style
from noughts.reporting.findings import goal
from noughts.reporting.measures import UNTIL_SAFE
from noughts.support.wording import short

GAMES_LABEL = "training games"
COUNTS = {"suboptimal": "sub-optimal positions", "corrections": "corrections"}
SHARES = {"mistake_rate": "mistake rate", "win_random": "wins against random"}
NOTES = {
    "mistake_rate": "The mistake rate is the chance of giving up value, in a sample of positions "
    "that is the same for every agent.",
    "corrections": "Corrections are the positions in which the solver must replace the agent's "
    "move, for it to get the game's value against every defence.",
}


def ends(column: str) -> list[str]:
    return [f"{column}_low", f"{column}_high"]


def band(axes: Axes, rows: pd.DataFrame, column: str, colour: Any, **look: Any) -> None:
    """Shade a column's interval, by `episodes`."""
    low, high = (rows[end] for end in ends(column))
    axes.fill_between(rows["episodes"], low, high, color=colour, lw=0, **look)


def published_run(axes: Axes, published: Mapping[int, int], first: int, last: int) -> None:
    shown = {games: left for games, left in published.items() if first <= games <= last}
    curve = list(shown), list(shown.values())
    axes.plot(*curve, ".--", color=style.PUBLISHED, label="published run", zorder=1.9)


def fit(axes: Axes, column: str, games: ArrayLike, values: ArrayLike) -> None:
    """Scale and label the axes of a measure's curves, to fit these games and values."""
    style.log_axis(axes, "x", games, GAMES_LABEL)
    if column in COUNTS:
        style.log_axis(axes, "y", values, COUNTS[column])
        axes.grid(axis="y")
    else:
        style.percent_axis(axes, SHARES[column])


def fit_to_lines(axes: Axes, column: str, more_values: ArrayLike = ()) -> None:
    games, values = np.concatenate([line.get_xydata() for line in axes.lines]).T
    fit(axes, column, games, np.append(values, more_values))


def colour_of(row: pd.Series) -> str:
    return style.METHODS.get(row["method"], style.MUTED)


def _never(episodes: int) -> int:
    """Return where a censored run is drawn: clear of the last real count."""
    return 4 * max(episodes, 10)


def estimate(row: pd.Series, column: str) -> list[float]:
    """Return a median and the ends of its interval, which too few seeds don't have."""
    names = [column, *ends(column)] if row["seeds"] >= FEWEST_SEEDS else [column] * 3
    missing = _never(row["episodes"]) if column == UNTIL_SAFE else np.nan
    return [missing if pd.isna(row[name]) else row[name] for name in names]


def medians(axes: Axes, table: pd.DataFrame, column: str, **look: Any) -> None:
    """Draw each row's median as a dot on its interval, from the top down."""
    for place, (_, row) in enumerate(table.iterrows()):
        middle, *interval = estimate(row, column)
        axes.plot(interval, [place, place], color=colour_of(row), lw=style.scaled(2))
        axes.plot(middle, place, "o", color=colour_of(row), **look)
    axes.set_ylim(len(table) - 0.4, -0.6)
    as_rows(axes)
    axes.grid(axis="y")


def as_rows(axes: Axes) -> None:
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def games_or_never(axes: Axes, which: str, study: pd.DataFrame) -> None:
    """Make an axis for the games until safe, with a place for runs that never are."""
    episodes = study["episodes"].iloc[0]
    least = min(episodes, *(estimate(row, UNTIL_SAFE)[1] for _, row in study.iterrows()))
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
    axis.set_label_text(until_safe_label(study))


def until_safe_label(study: pd.DataFrame) -> str:
    return textwrap.fill(f"games until it stays {goal(study)}", 32)


def spread(items: Iterable[Any], most: int) -> list[Any]:
    """Pick at most so many, evenly spaced from the first to the last."""
    every = list(items)
    return [every[n] for n in np.unique(np.linspace(0, len(every) - 1, most).round().astype(int))]
