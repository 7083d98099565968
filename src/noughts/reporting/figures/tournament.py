"""The tournament's heat map."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noughts.reporting import findings
from noughts.reporting.figures import style


def heat_map(pairings: pd.DataFrame, players: pd.DataFrame) -> Figure:
    order = players["player"].tolist()
    games = pairings.assign(score=pairings["p_x"] + pairings["p_draw"] / 2)
    scores = games.pivot(index="x", columns="o", values="score").reindex(order, columns=order)
    figure = style.new_figure(
        findings.strongest(players),
        "X's exact expected score: 1 for a win, ½ for a draw. Players are ordered by mean score, "
        f"and ✓ marks those proved {findings.goal(players)}.",
        height=min(8.0, 2.2 + 0.4 * len(order)),
    )
    axes = figure.subplots()
    image = axes.imshow(scores, cmap=style.O_TO_X, vmin=0, vmax=1, aspect="auto")
    size = min(9.5, 140 / len(order))
    for (row, column), score in np.ndenumerate(scores.to_numpy()):
        text, colour = f"{score:.2f}", "white" if score > 0.85 else style.INK
        if not np.isnan(score):
            axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
    labels = [
        f"{p} ✓" if safe else p for p, safe in zip(order, players["secures_value"], strict=True)
    ]
    axes.set_xticks(range(len(order)), labels, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(order)), labels)
    axes.set(xlabel="plays O", ylabel="plays X")
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="X's expected score", shrink=0.8)
    return figure
