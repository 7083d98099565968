"""Figures of the random games."""

import numpy as np
import pandas as pd

from noughts.reporting import findings
from noughts.reporting.estimates import Z
from noughts.reporting.figures import style
from noughts.reporting.tables import RESULTS
from noughts.support.wording import short

_LOOKS = {
    "x_wins": ("X wins", style.X),
    "o_wins": ("O wins", style.O),
    "draws": ("draw", style.DRAW),
}
_TITLES = {
    "fill": "fill: a coin flip for every square",
    "alternate": "alternate: random moves in turn",
}


def _variations(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the rows of each variation that the game has, by its title."""
    parts = {title: table[table["variation"] == name] for name, title in _TITLES.items()}
    return {title: rows for title, rows in parts.items() if len(rows)}


def bars(table: pd.DataFrame) -> style.Chart:
    runs_by_title = _variations(table)
    figure = style.Chart(
        findings.first_move(table),
        "Bars are simulated shares with 95% Wilson intervals. Dashes mark the exact probabilities.",
        height=min(5.1, 1.1 * style.room()) * (1 if len(runs_by_title) > 1 else 0.6),
    )
    rows = style.panels(figure, len(runs_by_title), across=1)
    for axes, (title, runs) in zip(rows, runs_by_title.items(), strict=True):
        for offset, (result, exact) in zip((-0.27, 0, 0.27), RESULTS.items(), strict=True):
            (label, colour), places = _LOOKS[result], np.arange(len(runs)) + offset
            axes.bar(places, runs[result] / runs["games"], 0.25, color=colour, label=label)
            axes.vlines(places, runs[f"{result}_low"], runs[f"{result}_high"], color=style.INK)
            ends, width = (places - 0.135, places + 0.135), style.scaled(1.2)
            axes.hlines(
                runs[exact], *ends, color=style.INK, ls=(0, (2, 1)), lw=width, label="exact"
            )
        size = short if len(runs) > 0.8 * style.room() else "{:,}".format
        labels = [
            size(games) + ("\npost's" if generator == "r" else "")
            for games, generator in zip(runs["games"], runs["generator"], strict=True)
        ]
        axes.set_xticks(range(len(runs)), labels)
        axes.set_title(title)
        style.percent_axis(axes, "share of games")
    rows[-1].set_xlabel("games played")
    return style.with_legend(figure)


def convergence(table: pd.DataFrame) -> style.Chart:
    runs_by_title = _variations(table)
    across = style.fitting(len(runs_by_title), each=3)
    figure = style.Chart(
        findings.convergence(table),
        "Running shares in the longest run. Each band lies around an exact probability, and holds "
        "about 95% of the estimates from that many games.",
        height=min(3.5, style.room() / 2) * style.rows_for(len(runs_by_title), across),
    )
    columns = style.panels(figure, len(runs_by_title), across)
    for axes, (title, run) in zip(columns, runs_by_title.items(), strict=True):
        games = run["games"]
        for result, exact in RESULTS.items():
            (label, colour), p = _LOOKS[result], run[exact]
            spread = Z * np.sqrt(p * (1 - p) / games)
            axes.fill_between(games, p - spread, p + spread, color=colour, alpha=0.16, lw=0)
            axes.plot(games, run[result] / games, ".-", color=colour, label=label, markevery=[-1])
        axes.set_title(title)
        style.games_axis(axes, games.min(), games.max(), "games played")
        style.percent_axis(axes, "share of games" if axes is columns[0] or across == 1 else "")
    columns[0].set_ylim(-0.01, min(1.01, columns[0].get_ylim()[1]))
    return style.with_legend(figure)
