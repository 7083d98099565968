"""Drawing a figure under the `figures` setting, and saving it as the same bytes each time."""

import textwrap
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from noughts.reporting.figures import style
from noughts.reporting.look import Look, read_style
from noughts.support.files import replacing

_ONE_AT_A_TIME = threading.Lock()  # all threads share matplotlib's settings
_MARGIN = 0.08  # inches around the titles
# No dates or versions, so that equal figures are equal files.
_LEFT_OUT = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}


def save(draw: Callable[[], Figure], paths: Iterable[str | Path], look: Look) -> None:
    """Call `draw` once, and write its figure to each path in the format that its suffix names."""
    with _ONE_AT_A_TIME, mpl.rc_context(_settings(look)):
        figure = draw()
        FigureCanvasAgg(figure)
        plot_height = figure.get_figheight()
        if look.titles and isinstance(figure, style.Chart):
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
    font = own.get("font.size", style.font_size(look.width))
    return defaults | style.settings(font) | own | keeping_the_width


def _add_titles(chart: style.Chart) -> None:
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
