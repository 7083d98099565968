"""The tournament's heat map, or on a large board its ratings."""

import numpy as np
import pandas as pd

from noughts.reporting import findings
from noughts.reporting.figures import style


def heat_map(pairings: pd.DataFrame, players: pd.DataFrame) -> style.Chart:
    order = players["player"].tolist()
    games = pairings.assign(score=pairings["p_x"] + pairings["p_draw"] / 2)
    scores = games.pivot(index="x", columns="o", values="score").reindex(order, columns=order)
    figure = style.Chart(
        findings.strongest(players),
        "X's exact expected score: 1 for a win, ½ for a draw. Players are ordered by mean score.",
        height=min(8.0, 2.2 + 0.4 * len(order), 1.1 * style.room()),
    )
    axes = figure.subplots()
    image = axes.imshow(scores, cmap=style.O_TO_X, vmin=0, vmax=1, aspect="auto")
    # The colour bar is what a narrow figure can spare, as the cells hold their numbers.
    has_bar = style.room() > 7
    longest = 0.075 * max(len(style.cut(name)) for name in order) + 0.8
    cell = (style.room() - longest - 1.1 * has_bar) / len(order)
    size = style.scaled(min(9.5, 33 * cell))
    for (row, column), score in np.ndenumerate(scores.to_numpy()):
        text = f"{score:.2f}".removeprefix("0").replace("1.00", "1.0")
        colour = "white" if score > 0.85 else style.INK
        if not np.isnan(score):
            label = axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
            label.set_in_layout(False)
    labels = [
        style.cut(p) + " *" * safe for p, safe in zip(order, players["secures_value"], strict=True)
    ]
    slant = 35 if cell > 0.4 else 60
    axes.set_xticks(range(len(order)), labels, rotation=slant, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(order)), labels)
    axes.set(xlabel=f"plays O\n* proved {findings.goal(players)}", ylabel="plays X")
    axes.spines[:].set_visible(False)
    if has_bar:
        figure.colorbar(image, label="X's expected score", shrink=0.8)
    return figure


def ratings(table: pd.DataFrame) -> style.Chart:
    figure = style.Chart(
        table["notes"].iloc[0].removesuffix("."),
        "Bradley–Terry ratings with a mean of 0, and their 95% intervals. An arrow is an open end.",
        height=min(8.0, 1.3 + 0.35 * len(table)),
    )
    axes, places = figure.subplots(), np.arange(len(table))
    ends = table[["rating_low", "rating", "rating_high"]].to_numpy(float)
    least, most = ends[np.isfinite(ends)].min() - 50, ends[np.isfinite(ends)].max() + 50
    axes.hlines(places, *ends.clip(least, most).T[::2], color=style.MUTED)
    for column, edge, arrow in ((0, least, "<"), (2, most, ">")):
        is_open = np.isinf(ends[:, column])
        axes.plot(np.full(is_open.sum(), edge), places[is_open], arrow, color=style.MUTED)
    axes.plot(table["rating"], places, "o", color=style.INK)
    axes.set_yticks(places, map(style.cut, table["agent"]))
    axes.set(xlabel="Elo rating", ylim=(len(table) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure
