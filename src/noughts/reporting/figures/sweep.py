"""Figures of a sweep."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, PercentFormatter

from noughts.reporting import study_findings as say
from noughts.reporting.figures import marks, style
from noughts.reporting.measures import UNTIL_SAFE, cell_name, measured, spelt, varied
from noughts.support.wording import count, short

_MOST_ROWS, _MOST_LABELS, _MOST_PANELS, _MOST_BANDS = 24, 12, 6, 5
_FLATTERED = "The best cell is flattered by having been picked."


def cells(sweep: pd.DataFrame) -> style.Chart:
    """A heat map for two settings, and otherwise a row for each cell."""
    settings = _changing(sweep)
    return _heat_map(sweep, *settings) if len(settings) == 2 else _rows(sweep, settings)


def curves(sweep: pd.DataFrame, points: pd.DataFrame) -> style.Chart:
    """A curve for each value of the first setting, in a panel for each value of the second."""
    first, *others = _changing(sweep)
    best, points = _spelt(say.ranked(sweep)).iloc[0], _spelt(points)
    second, held = others[:1], others[1:]
    for setting in held:
        points = points[points[setting] == best[setting]]
    parts = [part for _, part in points.groupby(second or ["learner"], sort=False)]
    shown, values = marks.spread(parts, _MOST_PANELS), points[first].unique().tolist()
    has_bands, across = len(values) <= _MOST_BANDS, style.fitting(len(shown), each=2.8)
    note = f"Each curve is the median of {count(best['seeds'], 'seed')}"
    note += ", in a band that holds their central 95%." if has_bands else "."
    if held:
        note += f" Held at the best cell's: {cell_name(best, held, ', ')}."
    if len(shown) < len(parts):
        note += f" It shows {len(shown)} of the {len(parts)} values of {second[0]}."
    height = style.plot_height() if len(shown) == 1 else min(2.7, 0.48 * style.room())
    figure = style.Chart(say.sweep_title(sweep), note, height * style.rows_for(len(shown), across))
    faults = measured(points, "suboptimal", "mistake_rate", "win_random")[0]
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(values)))
    labelled, grid = marks.spread(values, _MOST_LABELS), style.panels(figure, len(shown), across)
    for place, (axes, part) in enumerate(zip(grid, shown, strict=True)):
        for value, colour in zip(values, colours, strict=True):
            curve = part[part[first] == value]
            label = textwrap.fill(f"{first}={value}", 40) if value in labelled else None
            axes.plot(curve["episodes"], curve[faults], color=colour, label=label)
            if has_bands:
                marks.band(axes, curve, faults, colour, alpha=0.15)
        axes.set_title(textwrap.fill(cell_name(part.iloc[0], second), 30))
        marks.fit(axes, faults, points["episodes"], points[marks.ends(faults)])
        axes.yaxis.label.set_visible(place % across == 0)
    return style.with_legend(figure)


def _rows(sweep: pd.DataFrame, settings: list[str]) -> style.Chart:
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
        say.sweep_title(sweep),
        f"{say.intervals(sweep)}.{only} {_FLATTERED if len(sweep) > 1 else ''}".strip(),
        height=1.2 + (0.1 + 0.17 * lines) * len(shown),
    )
    axes, column = figure.subplots(), say.measure(sweep)
    marks.medians(axes, shown, column)
    if column == UNTIL_SAFE:
        marks.games_or_never(axes, "x", shown)
    else:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_yticks(range(len(shown)), labels)
    axes.set_xlabel(_label(sweep, column))
    axes.set_ylabel(textwrap.fill(", ".join(settings), 14 + 3 * len(shown)))
    return figure


def _heat_map(sweep: pd.DataFrame, down: str, along: str) -> style.Chart:
    column, table = say.measure(sweep), _spelt(sweep)
    rows, columns = table[down].unique().tolist(), table[along].unique().tolist()
    medians = table.pivot(index=down, columns=along, values=column).reindex(rows, columns=columns)
    grid = np.ma.masked_invalid(medians.to_numpy(float, na_value=np.nan))
    width = (style.room() - 1.2) / len(columns)
    height = min(0.75, width, 6 / len(rows))
    has_text, has_intervals = min(width, 2 * height) > 0.45, min(width, 2 * height) > 1
    seeds = f"Medians over {count(sweep['seeds'].iloc[0], 'seed')}"
    note = f"{say.intervals(sweep) if has_intervals else seeds}. {_FLATTERED}"
    figure = style.Chart(say.sweep_title(sweep), note, height=1.5 + height * len(rows))
    axes, palette = figure.subplots(), colormaps["viridis"].with_extremes(bad=style.FAINT)
    # From 0, or over at least a tenfold, so that colour doesn't make much of a small difference.
    least, most = grid.min(), max(1 if column == UNTIL_SAFE else 1e-3, grid.max())
    scale = LogNorm(least, most) if 0 < 10 * least < most else Normalize(0, 1.2 * most)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    image = axes.pcolormesh(*edges, grid, cmap=palette, norm=scale, ec="white", lw=0.5)
    for _, row in table.iterrows() if has_text else ():
        is_dark = pd.notna(row[column]) and scale(row[column]) < 0.55
        place = columns.index(row[along]), rows.index(row[down])
        text = axes.text(*place, _cell_text(row, column, has_intervals), ha="center", va="center")
        text.set(color="white" if is_dark else style.INK, size="small", in_layout=False)
    for axis, values in ((axes.xaxis, columns), (axes.yaxis, rows)):
        places = marks.spread(range(len(values)), _MOST_ROWS)
        axis.set_ticks(places, [textwrap.fill(values[place], 18) for place in places])
    axes.tick_params(axis="x", rotation=90 if 0.09 * min(18, max(map(len, columns))) > width else 0)
    axes.set(xlabel=along, ylabel=down, ylim=(len(rows) - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    label = _label(sweep, column)
    if np.ma.is_masked(grid):
        label += "\n(grey: not yet)" if column == UNTIL_SAFE else "\n(grey: not measured)"
    bar = figure.colorbar(image, location="bottom", aspect=5 * style.room(), label=label)
    bar.formatter = FuncFormatter(lambda number, _: _number(number, column))
    bar.minorticks_off()
    return figure


def _cell_text(row: pd.Series, column: str, with_interval: bool) -> str:
    middle, low, high = (
        f">{short(row['episodes'])}"
        if value > row["episodes"] and column == UNTIL_SAFE
        else _number(value, column)
        for value in marks.estimate(row, column)
    )
    return f"{middle}\n{low} to {high}" if with_interval and low != high else middle


def _label(sweep: pd.DataFrame, column: str) -> str:
    if column == UNTIL_SAFE:
        return marks.until_safe_label(sweep)
    return f"{marks.SHARES[column]} at the end"


def _number(value: float, column: str) -> str:
    return short(value) if column == UNTIL_SAFE else say.share(value)


def _changing(sweep: pd.DataFrame) -> list[str]:
    """The varied settings, less any that was given only one value."""
    settings, text = varied(sweep), _spelt(sweep)
    return [setting for setting in settings if text[setting].nunique() > 1] or settings[:1]


def _spelt(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{setting: table[setting].map(spelt) for setting in varied(table)})
