"""The figure of the experiment on repair. A kind of start keeps its colour in both panels."""

import pandas as pd
from matplotlib.figure import Figure

from noughts.reporting import repair
from noughts.reporting.figures import style
from noughts.reporting.figures.training import GAMES_LABEL
from noughts.support.wording import count

_STARTS = {
    "mistakes": ("from its mistakes (repair)", style.WIN, "-"),
    "random": ("at random (the control)", style.PUBLISHED, "--"),
    "usual": ("as usual", style.MUTED, ":"),
}


def shares(arms: pd.DataFrame, curves: pd.DataFrame, compared: pd.DataFrame) -> Figure:
    figure = style.Chart(
        repair.title(compared),
        f"The share of {count(arms['seeds'].iloc[0], 'seed')} whose network is proved unbeatable, "
        "with 95% Wilson bands. Repair owes its starts to the solver.",
        height=0.9 * style.plot_height(),
    )
    methods = arms["method"].unique()
    panels = style.panels(figure, len(methods), across=len(methods))
    for axes, method in zip(panels, methods, strict=True):
        for starts, (label, colour, dashes) in _STARTS.items():
            curve = curves[(curves["learner"] == f"{method}-{starts}") & (curves["episodes"] > 0)]
            games, edges = curve["episodes"], (curve["share_low"], curve["share_high"])
            axes.fill_between(games, *edges, color=colour, alpha=0.15, lw=0)
            axes.plot(games, curve["share_unbeatable"], dashes, color=colour, label=label)
        style.games_axis(axes, min(100, games.max()), games.max(), GAMES_LABEL)
        style.percent_axis(axes)
        axes.set(title=method, ylim=(-0.02, 1.02))
    panels[0].set_ylabel("seeds unbeatable")
    style.legend_below(figure, panels[0], title="Half of the games start")
    return figure
