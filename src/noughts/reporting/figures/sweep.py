"""Figures of a sweep."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from noughts.reporting import study_findings
from noughts.reporting import sweep_findings as say
from noughts.reporting.figures import study, style
from noughts.reporting.figures.training import COUNT_LABEL, GAMES_LABEL, RATE_LABEL
from noughts.reporting.measures import cell_name, spelt, varied
from noughts.support.wording import count, percent, short

_MOST_ROWS, _MOST_LABELS, _MOST_PANELS, _MOST_BANDS = 24, 12, 6, 5
_FLATTERED = "The best cell is flattered by having been picked."
_LEFT = "mistake rate at the end"


def cells(sweep: pd.DataFrame) -> Figure:
    """A heat map for two settings, and otherwise a row for each cell."""
    settings = _changing(sweep)
    return _heat_map(sweep, *settings) if len(settings) == 2 else _rows(sweep, settings)


def curves(sweep: pd.DataFrame, points: pd.DataFrame) -> Figure:
    """A curve for each value of the first setting, in a panel for each value of the second."""
    first, *others = _changing(sweep)
    best, points = _spelt(say.ranked(sweep)).iloc[0], _spelt(points)
    second, held = others[:1], others[1:]
    for setting in held:
        points = points[points[setting] == best[setting]]
    parts = [part for _, part in points.groupby(second or ["learner"], sort=False)]
    shown, values = _spread(parts, _MOST_PANELS), points[first].unique().tolist()
    has_bands, across = len(values) <= _MOST_BANDS, style.fitting(len(shown), each=2.8)
    note = f"Each curve is the median of {count(best['seeds'], 'seed')}"
    note += ", in a band that holds their central 95%." if has_bands else "."
    if held:
        note += f" Held at the best cell's: {cell_name(best, held, ', ')}."
    if len(shown) < len(parts):
        note += f" It shows {len(shown)} of the {len(parts)} values of {second[0]}."
    height = style.plot_height() if len(shown) == 1 else min(2.7, 0.48 * style.room())
    figure = style.Chart(say.title(sweep), note, height * style.rows_for(len(shown), across))
    faults = say.faults(sweep)
    ends = [f"{faults}_low", f"{faults}_high"]
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(values)))
    labelled, grid = _spread(values, _MOST_LABELS), style.panels(figure, len(shown), across)
    for place, (axes, part) in enumerate(zip(grid, shown, strict=True)):
        for value, colour in zip(values, colours, strict=True):
            curve = part[part[first] == value]
            label = textwrap.fill(f"{first}={value}", 40) if value in labelled else None
            axes.plot(curve["episodes"], curve[faults], color=colour, label=label)
            if has_bands:
                edges = (curve[end] for end in ends)
                axes.fill_between(curve["episodes"], *edges, color=colour, alpha=0.15, lw=0)
        axes.set_title(textwrap.fill(cell_name(part.iloc[0], second), 30))
        style.log_axis(axes, "x", points["episodes"], GAMES_LABEL)
        if faults == "suboptimal":
            style.log_axis(axes, "y", points[ends], "" if place % across else COUNT_LABEL)
        else:
            style.percent_axis(axes, "" if place % across else RATE_LABEL)
        axes.grid(axis="y")
    style.legend_below(figure, *grid)
    return figure


def _rows(sweep: pd.DataFrame, settings: list[str]) -> Figure:
    """One setting's values keep their order. Cells of more are ranked, and the best are shown."""
    in_order = len(settings) == 1 and len(sweep) <= _MOST_ROWS
    shown = sweep if in_order else say.ranked(sweep).head(_MOST_ROWS)
    labels = [
        textwrap.fill(", ".join(spelt(row[setting]) for setting in settings), 24)
        for _, row in shown.iterrows()
    ]
    lines = max(label.count("\n") for label in labels) + 1
    only = f" The best {len(shown)} cells are shown." if len(shown) < len(sweep) else ""
    figure = style.Chart(
        say.title(sweep),
        f"{study_findings.intervals(sweep)}.{only} {_FLATTERED if len(sweep) > 1 else ''}".strip(),
        height=1.2 + (0.1 + 0.17 * lines) * len(shown),
    )
    axes, column = figure.subplots(), say.measure(sweep)
    colour = study.colour_of(sweep.iloc[0])
    for place, (_, row) in enumerate(shown.iterrows()):
        middle, low, high = study.estimate(row, column)
        axes.plot([low, high], [place, place], color=colour, lw=style.scaled(2))
        axes.plot(middle, place, "o", color=colour)
    if column == say.GAMES:
        study.games_or_never(axes, "x", shown)
    else:
        axes.set_xlabel(_LEFT)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_yticks(range(len(shown)), labels)
    axes.set(
        ylim=(len(shown) - 0.4, -0.6),
        ylabel=textwrap.fill(", ".join(settings), 14 + 3 * len(shown)),
    )
    study.as_rows(axes)
    axes.grid(axis="y")
    return figure


def _heat_map(sweep: pd.DataFrame, down: str, along: str) -> Figure:
    column, table = say.measure(sweep), _spelt(sweep)
    rows, columns = table[down].unique().tolist(), table[along].unique().tolist()
    medians = table.pivot(index=down, columns=along, values=column).reindex(rows, columns=columns)
    grid = np.ma.masked_invalid(medians.to_numpy(float, na_value=np.nan))
    width = (style.room() - 1.2) / len(columns)
    height = min(0.75, width, 6 / len(rows))
    has_text, has_intervals = min(width, 2 * height) > 0.45, min(width, 2 * height) > 1
    seeds = f"Medians over {count(sweep['seeds'].iloc[0], 'seed')}"
    note = f"{study_findings.intervals(sweep) if has_intervals else seeds}. {_FLATTERED}"
    figure = style.Chart(say.title(sweep), note, height=1.5 + height * len(rows))
    axes, palette = figure.subplots(), colormaps["viridis"].with_extremes(bad=style.FAINT)
    # From 0, or over at least a tenfold, so that colour doesn't make much of a small difference.
    least, most = grid.min(), max(1 if column == say.GAMES else 1e-3, grid.max())
    scale = LogNorm(least, most) if 0 < 10 * least < most else Normalize(0, 1.2 * most)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    image = axes.pcolormesh(*edges, grid, cmap=palette, norm=scale, ec="white", lw=0.5)
    for _, row in table.iterrows() if has_text else ():
        is_dark = pd.notna(row[column]) and scale(row[column]) < 0.55
        place = columns.index(row[along]), rows.index(row[down])
        text = axes.text(*place, _cell_text(row, column, has_intervals), ha="center", va="center")
        text.set(color="white" if is_dark else style.INK, size="small", in_layout=False)
    for axis, values in ((axes.xaxis, columns), (axes.yaxis, rows)):
        places = _spread(list(range(len(values))), _MOST_ROWS)
        axis.set_ticks(places, [textwrap.fill(values[place], 18) for place in places])
    axes.tick_params(axis="x", rotation=90 if 0.09 * min(18, max(map(len, columns))) > width else 0)
    axes.set(xlabel=along, ylabel=down, ylim=(len(rows) - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    label = study.games_label(sweep) if column == say.GAMES else _LEFT
    label += "\n(grey: not yet)" if np.ma.is_masked(grid) else ""
    bar = figure.colorbar(image, location="bottom", aspect=5 * style.room(), label=label)
    bar.formatter = FuncFormatter(lambda number, _: _number(number, column))
    bar.minorticks_off()
    return figure


def _cell_text(row: pd.Series, column: str, with_interval: bool) -> str:
    middle, low, high = (
        f">{short(row['episodes'])}"
        if value > row["episodes"] and column == say.GAMES
        else _number(value, column)
        for value in study.estimate(row, column)
    )
    return f"{middle}\n{low} to {high}" if with_interval and low != high else middle


def _number(value: float, column: str) -> str:
    return short(value) if column == say.GAMES else percent(value)


def _changing(sweep: pd.DataFrame) -> list[str]:
    """The varied settings, less any that was given only one value."""
    settings, text = varied(sweep), _spelt(sweep)
    return [setting for setting in settings if text[setting].nunique() > 1] or settings[:1]


def _spelt(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{setting: table[setting].map(spelt) for setting in varied(table)})


def _spread(items: list[Any], most: int) -> list[Any]:
    """At most so many, evenly spaced from the first to the last."""
    places = np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))
    return [items[place] for place in places]
