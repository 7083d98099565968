"""One look for every figure, which is saved as the same bytes each time.

The colours are safe for the colour-blind: Okabe and Ito's, and Tol's for methods.
"""

import textwrap
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from noughts.reporting.look import Look, read_style
from noughts.support.files import replacing
from noughts.support.wording import short

INK, MUTED, FAINT = "#1f2328", "#6e7781", "#e6e8eb"
X, O, DRAW = "#0072B2", "#E69F00", "#8c959f"  # noqa: E741
WIN, LOSS = "#009E73", "#D55E00"
PUBLISHED = "#CC79A7"
METHODS = {
    "monte-carlo": "#332288",
    "bounds": "#44AA99",
    "q-learning": "#999933",
    "td": "#882255",
    "alphazero": "#CC6677",
    "dqn": "#117733",
    "n-tuple": "#AA4499",
}
SERIES = ("#332288", "#CC6677", "#44AA99", "#999933", "#882255", "#88CCEE")  # within one method
LOSS_TO_WIN = LinearSegmentedColormap.from_list("loss to win", [LOSS, "#ffffff", WIN])
O_TO_X = LinearSegmentedColormap.from_list("O to X", [O, "#ffffff", X])

_REFERENCE_FONT = 10  # points. Lengths are given for this size of text, and scale with it.

_ONE_AT_A_TIME = threading.Lock()  # all threads share matplotlib's settings
_MARGIN = 0.08  # inches around the titles
# No dates or versions, so that equal figures are equal files.
_LEFT_OUT = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}


def _house_style(font: float) -> dict[str, Any]:
    """matplotlib's settings, for text of this size."""
    return {
        "font.size": font,
        "text.color": INK,
        "text.parse_math": False,  # names with $ in them stay as typed
        "figure.dpi": 150,
        "figure.titlesize": "large",
        "figure.titleweight": "bold",
        "figure.constrained_layout.w_pad": 0.06,
        "figure.constrained_layout.h_pad": 0.05,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # which saves measuring the axes to place each title
        "axes.axisbelow": True,
        "lines.linewidth": 0.15 * font,
        "lines.markersize": 0.6 * font,
        "grid.color": FAINT,
        "legend.frameon": False,
        "legend.fontsize": 0.9 * font,
        "legend.columnspacing": 1.4,
        # Text stays text, to be searched and edited. Type 42 is TrueType, which journals ask for.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "noughts",
    }


def scaled(length: float) -> float:
    """A length that keeps its proportion to the text."""
    return float(length * mpl.rcParams["font.size"] / _REFERENCE_FONT)


def room() -> float:
    """The figure's width, in the inches that `scaled` takes."""
    return float(mpl.rcParams["figure.figsize"][0] / scaled(1))


def fitting(count: int, each: float) -> int:
    """How many of `count` panels to put side by side, if each needs this much room."""
    most = max(1, min(count, int(room() / each)))
    return rows_for(count, rows_for(count, most))  # as evenly as that many rows allow


def cut(name: str) -> str:
    """A user's name for something, without its middle if it would crowd out the plot."""
    half = int(2.5 * room())
    return name if len(name) <= 2 * half else f"{name[: half - 1]}…{name[-half:]}"


def plot_height() -> float:
    """For a chart with one panel."""
    return min(3.9, 0.66 * room())


class Chart(Figure):
    """A figure with the finding that it shows, and a note on how to read it."""

    def __init__(self, finding: str, note: str, height: float) -> None:
        super().__init__(figsize=(scaled(room()), scaled(height)), layout="constrained")
        FigureCanvasAgg(self)  # so that text can be measured
        self.finding, self.note = finding, note

    def grow(self, inches: float) -> None:
        self.set_figheight(self.get_figheight() + inches)


def panels(figure: Figure, count: int, across: int, share_y: bool = True) -> list[Axes]:
    grid = figure.add_gridspec(rows_for(count, across), across)
    first = figure.add_subplot(grid[0])
    others = [
        figure.add_subplot(grid[n], sharey=first if share_y else None) for n in range(1, count)
    ]
    for place, axes in enumerate(others, start=1):
        axes.tick_params(labelleft=not share_y or place % across == 0)
    return [first, *others]


def rows_for(count: int, across: int) -> int:
    return -(-count // across)


def log_axis(axes: Axes, which: str, counts: ArrayLike, label: str) -> None:
    """Logarithmic over the range of the counts, with a short straight stretch if one is 0."""
    values = np.asarray(counts, dtype=float)
    positive = values[values > 0] if (values > 0).any() else np.ones(1)
    start, top = 10 ** int(np.log10(positive.min())), positive.max()
    if (values == 0).any():
        low, high = -0.25 * start, top * 1.5
        getattr(axes, f"set_{which}scale")("symlog", linthresh=start, linscale=0.5)
    else:
        margin = max(top / positive.min(), 1.5) ** 0.08
        low, high = positive.min() / margin, top * margin
        getattr(axes, f"set_{which}scale")("log")
    getattr(axes, f"set_{which}lim")(low, high)
    ticks = _round_counts(max(low, start), high / 1.15 if low < 0 else high)
    _label_counts(getattr(axes, f"{which}axis"), [0, *ticks] if low < 0 else ticks, label)


def _round_counts(low: float, high: float) -> list[float]:
    """The roundest that give an axis a few ticks."""
    for steps in ((1,), (1, 2, 5)):
        ticks = [step * 10.0**power for power in range(12) for step in steps]
        if len(ticks := [tick for tick in ticks if low <= tick <= high]) > 2:
            return ticks
    return [
        tick for tick in MaxNLocator(4, integer=True).tick_values(low, high) if low <= tick <= high
    ]


def games_axis(axes: Axes, least: float, most: float, label: str) -> None:
    """A logarithmic x axis for counts that are never 0."""
    low, high = least / 1.3, max(most * 1.3, least * 10)
    axes.set(xscale="log", xlim=(low, high))
    _label_counts(axes.xaxis, [10**p for p in range(12) if low <= 10**p <= high], label)


class Uncrowded(FixedLocator):
    """The given ticks, or every second or third if the axis turns out too short for them all."""

    def __call__(self) -> Sequence[float]:
        assert isinstance(self.axis, Axis)
        ticks = super().__call__()
        return ticks[:: rows_for(len(ticks), max(1, self.axis.get_tick_space())) or 1]


def _label_counts(axis: Axis, ticks: Sequence[float], label: str) -> None:
    axis.set_major_locator(Uncrowded(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda number, _: short(number))
    axis.set_label_text(label)


def percent_axis(axes: Axes, label: str = "") -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel(label)
    axes.grid(axis="y")


def with_legend(chart: Chart, title: str | None = None) -> Chart:
    """Grow the chart to hold one legend for all its panels, in as few rows as fit."""
    entries: dict[str, Artist] = {}
    for axes in chart.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries:  # matplotlib passes over a label that starts with _
        return chart
    for columns in sorted({rows_for(len(entries), rows + 1) for rows in range(len(entries))})[::-1]:
        chart.legends.clear()
        legend = chart.legend(
            entries.values(), entries, loc="outside lower center", ncols=columns, title=title
        )
        size = legend.get_window_extent()
        if size.width <= 0.98 * chart.bbox.width:
            break
    chart.grow(size.height / chart.dpi)
    return chart


def save(draw: Callable[[], Chart], paths: Iterable[str | Path], look: Look) -> None:
    """Call `draw` once, and write its figure to each path in the format that its suffix names."""
    with _ONE_AT_A_TIME, mpl.rc_context(_settings(look)):
        figure = draw()
        plot_height = figure.get_figheight()
        if look.titles:
            _add_titles(figure)
        # Laid out once, here. Left to savefig, it would draw everything twice for each format.
        below_titles = (0, 0, 1, plot_height / figure.get_figheight())
        ConstrainedLayoutEngine(rect=below_titles).execute(figure)
        figure.set_layout_engine(None)
        for path in map(Path, paths):
            kind = path.suffix.removeprefix(".")
            with replacing(path) as temporary:
                figure.savefig(temporary, format=kind, metadata=_LEFT_OUT[kind])


def _settings(look: Look) -> dict[Any, Any]:
    """From matplotlib's defaults up, so that a user's own matplotlibrc changes nothing."""
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
    own = read_style(look.style) if look.style else {}
    keeping_the_width = {
        "figure.figsize": (look.width, 0.6 * look.width),
        "figure.autolayout": False,
        "figure.constrained_layout.use": False,
        "savefig.bbox": None,
    }
    # Narrow figures get smaller text.
    font = own.get("font.size", float(np.interp(look.width, (3.3, 9), (7.5, _REFERENCE_FONT))))
    return defaults | _house_style(font) | own | keeping_the_width


def _add_titles(chart: Chart) -> None:
    """Make the chart taller, and put its note and its finding in the new space."""
    title = {"size": mpl.rcParams["figure.titlesize"], "weight": mpl.rcParams["figure.titleweight"]}
    for words, font in ((chart.note, {"size": "small", "alpha": 0.7}), (chart.finding, title)):
        place = _MARGIN, chart.get_figheight() + _MARGIN / 2
        text = chart.text(*place, words, va="bottom", transform=chart.dpi_scale_trans, **font)
        _wrap(text, (chart.get_figwidth() - 2 * _MARGIN) * chart.dpi)
        chart.grow(text.get_window_extent().height / chart.dpi + _MARGIN / 2)
    chart.grow(_MARGIN)


def _wrap(text: Text, pixels: float) -> None:
    """Break the lines to fit. They are measured, as the typeface may be any."""
    words = text.get_text()
    letters = len(words)
    while (width := text.get_window_extent().width) > pixels and letters > 1:
        letters = max(1, min(letters - 1, int(letters * pixels / width)))
        text.set_text(textwrap.fill(words, letters, break_on_hyphens=False))
