"""One look for every figure. Colour-blind safe: Okabe and Ito's colours, Tol's for methods."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator, PercentFormatter

from noughts.support.files import replacing
from noughts.support.wording import short

INK, MUTED, FAINT = "#1f2328", "#6e7781", "#e6e8eb"
X, O, DRAW = "#0072B2", "#E69F00", "#8c959f"  # noqa: E741
WIN, LOSS = "#009E73", "#D55E00"
PUBLISHED = "#CC79A7"
METHODS = {"monte-carlo": "#332288", "bounds": "#44AA99", "q-learning": "#999933", "td": "#882255"}
LOSS_TO_WIN = LinearSegmentedColormap.from_list("loss to win", [LOSS, "#ffffff", WIN])
O_TO_X = LinearSegmentedColormap.from_list("O to X", [O, "#ffffff", X])

_WIDTH = 9.0

mpl.rcdefaults()  # a user's own matplotlibrc must not change the results
mpl.rcParams.update(
    {
        "font.size": 10,
        "text.color": INK,
        "text.parse_math": False,  # names with $ in them stay as typed
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.titlesize": 10.5,
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "grid.color": FAINT,
        "legend.frameon": False,
        "legend.fontsize": 9,
    }
)


def new_figure(finding: str, note: str, height: float) -> Figure:
    """A figure whose title states a finding, over a note on how to read it."""
    title, small = textwrap.wrap(finding, 84), textwrap.wrap(note, 134)
    title_height = 0.12 + 0.24 * len(title)
    header = title_height + 0.17 * len(small) + 0.08
    figure = Figure(figsize=(_WIDTH, height + header), layout="constrained")
    total = height + header
    figure.text(0.012, 1 - 0.1 / total, "\n".join(title), va="top", size=12.5, weight="bold")
    figure.text(0.012, 1 - title_height / total, "\n".join(small), va="top", size=9, color=MUTED)
    figure.set_layout_engine("constrained", rect=(0.005, 0.005, 0.99, height / total))
    return figure


def panels(figure: Figure, count: int, across: int, share_y: bool = True) -> list[Axes]:
    across = min(count, across)
    grid = figure.subplots(rows_for(count, across), across, sharey=share_y, squeeze=False)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def rows_for(count: int, across: int) -> int:
    return -(-count // across)


def log_axis(axes: Axes, which: str, largest: float, label: str, start: int = 10) -> None:
    """Logarithmic from `start`, with a straight stretch below it to make room for 0."""
    top = max(largest, start)
    ticks = [0] + [10**p for p in range(12) if start <= 10**p <= top * 1.3]
    getattr(axes, f"set_{which}scale")("symlog", linthresh=start, linscale=0.5)
    getattr(axes, f"set_{which}lim")(-0.25 * start, top * 1.5)
    _label_counts(getattr(axes, f"{which}axis"), ticks, label)


def games_axis(axes: Axes, least: float, most: float, label: str) -> None:
    """A logarithmic x axis for counts that are never 0."""
    low, high = least / 1.3, max(most * 1.3, least * 10)
    axes.set(xscale="log", xlim=(low, high))
    _label_counts(axes.xaxis, [10**p for p in range(12) if low <= 10**p <= high], label)


def _label_counts(axis: Axis, ticks: Sequence[float], label: str) -> None:
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda number, _: short(number)))
    axis.set_label_text(label)


def percent_axis(axes: Axes, label: str = "") -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel(label)
    axes.grid(axis="y")


def legend_below(figure: Figure, *sources: Axes) -> None:
    entries: dict[str, Artist] = {}
    for axes in sources:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries))


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png", dpi=150, metadata={"Software": None})
