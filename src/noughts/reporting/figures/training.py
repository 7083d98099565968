"""Figures of one training run."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from noughts.reporting import findings
from noughts.reporting.figures import marks, style
from noughts.reporting.measures import measured
from noughts.support.wording import percent

_NOTES = marks.NOTES | {
    "suboptimal": "Each dot is an exhaustive proof of one checkpoint, in both seats. A position is "
    "sub-optimal if the agent can reach it and may then play a move that worsens its value.",
    "": "Each dot is the verdict on one checkpoint. No mistake rate could be measured.",
}
# Each is thinner than the one under it, so that equal lines both show.
_OUTCOMES = {"win": (style.WIN, 2.6), "draw": (style.DRAW, 1.7), "loss": (style.LOSS, 1.1)}


def mistakes(
    checkpoints: pd.DataFrame, learner: str, published: Mapping[int, int] | None = None
) -> style.Chart:
    """`published` is a curve to draw beside the run's own: sub-optimal positions by games."""
    played, columns = _as_played(checkpoints, checkpoints), _faults(checkpoints)
    across = style.fitting(len(columns), each=3.2)
    height = style.plot_height() if "suboptimal" in columns else min(3.4, 0.6 * style.room())
    figure = style.Chart(
        f"The {learner} learner is {findings.safety(checkpoints)}",
        " ".join(_NOTES[column] for column in columns),
        height=height * style.rows_for(len(columns), across) if any(columns) else 1.2,
    )
    grid = style.panels(figure, len(columns), across, share_y=False)
    for axes, column in zip(grid, columns, strict=True):
        _proofs(axes, played, column)
        if published and column == "suboptimal":
            marks.published_run(axes, published, played["episodes"].min(), played["episodes"].max())
        _fit(axes, played, column)
    return style.with_legend(figure)


def _as_played(table: pd.DataFrame, checkpoints: pd.DataFrame) -> pd.DataFrame:
    rows = findings.as_played(table, checkpoints)
    return rows.assign(episodes=rows["games_played"])


def _faults(proofs: pd.DataFrame) -> list[str]:
    """Return the columns that count mistakes, or one empty name if there are only verdicts."""
    if findings.is_counted(proofs):
        return ["suboptimal"]
    return measured(proofs, "mistake_rate", "corrections") or [""]


def snapshots(table: pd.DataFrame) -> style.Chart:
    """The same curve for each series of a user's own snapshots."""
    series = [rows for _, rows in table.groupby("agent", sort=False) if len(rows) > 1]
    if not series:
        figure = style.Chart("No series has two snapshots that could be judged", "", height=0.6)
        figure.add_subplot(title="nothing to draw").set_axis_off()
        return figure
    across = style.fitting(min(len(series), 2), each=3.2)
    safe, last = sum(rows["secures_value"].iloc[-1] for rows in series), series[0].iloc[-1]
    figure = style.Chart(
        f"{last['agent']} is {findings.standing(series[0])} in {last['snapshot']}"
        if len(series) == 1
        else f"Of {len(series)} series, {safe} are {findings.goal(table)} when last judged",
        "Each dot is the verdict on one snapshot, in the seats that it plays.",
        height=min(3.3, 0.6 * style.room()) * style.rows_for(len(series), across),
    )
    grid = style.panels(figure, len(series), across, share_y=False)
    for axes, rows in zip(grid, series, strict=True):
        axes.set_title(style.cut(rows["agent"].iloc[0]))
        column = _faults(rows)[0]
        _proofs(axes, rows, column)
        _fit(axes, rows, column)
        if rows["episodes"].max() <= 2 * len(rows):  # these only number the snapshots
            axes.set(xscale="linear", xlabel="snapshot")
            axes.autoscale(axis="x")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return style.with_legend(figure)


def _proofs(axes: Axes, proofs: pd.DataFrame, column: str) -> None:
    """Draw the curve of one column, with safe checkpoints, unsafe ones and relapses told apart."""
    if column == "mistake_rate":
        marks.band(axes, proofs, column, style.FAINT, label="95% interval")
    proofs = proofs.dropna(subset=column) if column else proofs.assign(**{column: 0})
    at, counts, safe = proofs["episodes"], proofs[column], proofs["secures_value"]
    unsafe = findings.short_of_goal(proofs)
    is_open = proofs["stopped_by"] != "" if "stopped_by" in proofs else safe & False
    axes.plot(at, counts, color=style.INK, lw=style.scaled(1.3))
    for chosen, marker, fill, edge, label in (
        (~safe & ~is_open & ~proofs["relapse"], "o", "white", style.LOSS, unsafe),
        (is_open, "s", "white", style.INK, "undecided"),
        (proofs["relapse"], "X", style.LOSS, style.LOSS, "relapse"),
        (safe, "o", style.WIN, style.WIN, findings.goal(proofs)),
    ):
        if chosen.any():
            dots = at[chosen], counts[chosen]
            axes.plot(*dots, marker, mfc=fill, mec=edge, mew=style.scaled(1.6), label=label)


def _fit(axes: Axes, proofs: pd.DataFrame, column: str) -> None:
    if column:
        marks.fit_to_lines(axes, column)
    else:
        style.log_axis(axes, "x", proofs["episodes"], marks.GAMES_LABEL)
        axes.set_yticks([0], ["verdict"])
    if column == "mistake_rate":
        axes.set_ylim(bottom=0)
        axes.grid(False)  # its lines have the colour of the band


def odds(opponents: pd.DataFrame, checkpoints: pd.DataFrame) -> style.Chart:
    final = findings.final_odds(opponents)
    first, across = final.iloc[0], style.fitting(min(len(final), 3), each=2.1)
    across = 1 if across == 2 and len(final) == 3 else across
    note = "Exact odds, averaged over both seats."
    if "games" in final:
        note = f"Shares of {first['games']:,} games from random openings, half in each seat, with "
        note += "95% intervals."
    elif measured(final, "ceiling"):
        note += " The ceiling is the win rate of that opponent's hunter: the best possible for a "
        note += "player that never gives up value."
    figure = style.Chart(
        f"{findings.after(checkpoints)} the agent wins {percent(first['win'])} against "
        f"{first['opponent']} and loses {percent(first['loss'])}",
        note,
        height=min(3.2, 0.44 * style.room()) * style.rows_for(len(final), across),
    )
    grid = style.panels(figure, len(final), across)
    for place, (axes, name) in enumerate(zip(grid, final["opponent"], strict=True)):
        rows = opponents[(opponents["opponent"] == name) & (opponents["seat"] == "both")]
        rows = _as_played(rows, checkpoints)
        for outcome, (colour, width) in _OUTCOMES.items():
            curve, width = (rows["episodes"], rows[outcome]), style.scaled(width)
            axes.plot(*curve, ".-", color=colour, lw=width, ms=3.6 * width, label=outcome)
            if f"{outcome}_low" in rows:
                marks.band(axes, rows, outcome, colour, alpha=0.2)
        if rows["ceiling"].notna().all():
            axes.axhline(rows["ceiling"].iloc[0], color=style.INK, ls=":", label="ceiling on wins")
        axes.set(title=f"against {style.cut(name)}", ylim=(-0.03, 1.03))
        style.log_axis(axes, "x", rows["episodes"], marks.GAMES_LABEL)
        style.percent_axis(axes, "" if place % across else "probability")
    return style.with_legend(figure)
