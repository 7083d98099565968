"""The tables of a study or a sweep: many seeds of each of several learners."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noughts.agents.catalog import YARDSTICKS, player
from noughts.core.graph import Graph
from noughts.core.minimax import minimax
from noughts.judging.judge import ceiling
from noughts.judging.verdict import BEST_PLAY
from noughts.learning.method import Method
from noughts.reporting import crossings, tables
from noughts.reporting.intervals import median_interval, wilson
from noughts.reporting.measures import CROSSINGS, column_for, varied
from noughts.support.arrays import Floats, Records

_LATER_MEASURES = ("mistake_rate", "corrections")  # their columns come last


class Group(NamedTuple):
    """One learner's runs, shape (seeds, grid). In a sweep, `varied` holds the cell's settings."""

    name: str
    learner: Method
    runs: Records
    varied: Mapping[str, Any] = {}


class Results(NamedTuple):
    """A row per learner or cell, a row per run, and a row per point of each learning curve."""

    summary: pd.DataFrame
    runs: pd.DataFrame
    curves: pd.DataFrame

    def _repr_html_(self) -> str:
        return self.summary.to_html(max_rows=40, max_cols=16, notebook=True)


def yardsticks(graph: Graph) -> dict[str, Any]:
    """What every run is measured against."""
    ceilings = {name: ceiling(graph, player(name, graph).policy)["both"] for name in YARDSTICKS}
    best_play = BEST_PLAY[int(minimax(graph)[0])]
    return {"board": graph.board.name, "best_play": best_play, "ceilings": ceilings}


def gathered(proofs: list[dict[str, Any]], odds: list[Any], groups: int, seeds: range) -> Records:
    """Shape (groups, seeds, grid), from the record and the odds of each checkpoint."""
    rows = tables.checkpoints(proofs)
    verdicts = rows[["unbeatable", "secures_value"]].fillna(False).astype(bool)
    names = ["suboptimal", "mistake_rate", "corrections"]
    games = rows[["episodes", "games_played"]]
    table = pd.concat([games, verdicts, rows[names].astype(float)], axis=1)
    table["seed"] = np.tile(np.repeat(seeds, len(proofs) // groups // len(seeds)), groups)
    for name in YARDSTICKS:
        table[f"win_{name}"] = [
            r["win"] for rows in odds for r in rows if (r["opponent"], r["seat"]) == (name, "both")
        ]
    return table.to_records(index=False).reshape(groups, len(seeds), -1)


def tabulate(groups: Iterable[Group], yardsticks: dict[str, Any], coarse: Sequence[int]) -> Results:
    """The columns that end in `_published` look only at the `coarse` points of the grid."""
    summaries, runs_tables, curves_tables = [], [], []
    for name, learner, runs, cell in groups:
        labels = {"learner": name} | {column_for(key): value for key, value in cell.items()}
        about = {
            "method": learner.method,
            "afterstates": learner.shares_afterstates,
            "symmetry": learner.symmetry,
            "best_play": yardsticks["best_play"],
        }
        measures = _measures(runs, yardsticks["ceilings"].get("random", np.nan), coarse)
        summary = _summary(runs, measures, yardsticks["ceilings"])
        about = {key: fact for key, fact in about.items() if key not in labels}
        summary |= {"repairs": learner.repairs, "board": yardsticks["board"]}
        for name in _LATER_MEASURES:
            measures[name] = _column(runs, name)[:, -1].copy()
            summary |= _estimate(name, measures[name])
        summaries.append(labels | about | summary)
        runs_tables.append(_labelled(labels, {"seed": runs["seed"][:, 0], **measures}))
        curves_tables.append(_labelled(labels, _curves(runs)))
    return Results(
        _with_whole_counts(pd.DataFrame(summaries)),
        _with_whole_counts(pd.concat(runs_tables, ignore_index=True)),
        _with_whole_counts(pd.concat(curves_tables, ignore_index=True)),
    )


def _labelled(labels: dict[str, Any], columns: dict[str, Any]) -> pd.DataFrame:
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({key: [label] * rows for key, label in labels.items()} | columns)


def _measures(runs: Records, ceiling_random: float, coarse: Sequence[int]) -> dict[str, Any]:
    """Each holds one number per seed."""
    grid, perfect = runs["episodes"][0], runs["suboptimal"] == 0
    few, few_grid = runs[:, np.isin(grid, coarse)], grid[np.isin(grid, coarse)]
    if "games_played" in (runs.dtype.names or ()):  # a run may stop between two distant checkpoints
        grid = runs["games_played"]
    at_ceiling = runs["secures_value"] & (runs["win_random"] > ceiling_random - 1e-9)
    return {
        "first_unbeatable": crossings.first(runs["unbeatable"], grid),
        "stays_unbeatable": crossings.lasting(runs["unbeatable"], grid),
        "first_perfect": crossings.first(perfect, grid),
        **{f"win_{name}": runs[f"win_{name}"][:, -1].copy() for name in YARDSTICKS},
        "stays_perfect": crossings.lasting(perfect, grid),
        "stays_at_ceiling": crossings.lasting(at_ceiling, grid),
        "stays_securing_value": crossings.lasting(runs["secures_value"], grid),
        "relapses": crossings.relapses(runs["secures_value"]),
        "first_unbeatable_published": crossings.first(few["unbeatable"], few_grid),
        "stays_unbeatable_published": crossings.lasting(few["unbeatable"], few_grid),
        "relapses_published": crossings.relapses(few["secures_value"]),
        "suboptimal": runs["suboptimal"][:, -1].copy(),
    }


def _summary(runs: Records, measures: dict[str, Any], ceilings: dict[str, float]) -> dict[str, Any]:
    """Medians over seeds with their intervals, and shares of seeds."""
    final = runs[:, -1]
    row: dict[str, Any] = {"seeds": len(runs), "episodes": final["episodes"][0]}
    for name, values in measures.items():
        if name.startswith("relapses"):
            row[name.replace("relapses", "share_relapsed")] = np.mean(values > 0)
        elif name != "suboptimal":
            row |= _estimate(name, values)
    return row | {
        "censored": np.sum(~final["unbeatable"]),
        "share_unbeatable": final["unbeatable"].mean(),
        "share_secures_value": final["secures_value"].mean(),
        "share_perfect": np.mean(final["suboptimal"] == 0) if ceilings else np.nan,
        **{f"ceiling_{name}": ceilings.get(name, np.nan) for name in YARDSTICKS},
        **_estimate("suboptimal", measures["suboptimal"]),
        "first_seed": final["seed"].min(),
    }


def _column(runs: Records, name: str) -> Floats:
    """NaN where it wasn't counted."""
    return runs[name] if name in (runs.dtype.names or ()) else np.full(runs.shape, np.nan)


def _estimate(name: str, values: Floats) -> dict[str, float]:
    low, high = (np.nan, np.nan) if np.isnan(values).any() else median_interval(values)
    return {name: crossings.median(values), f"{name}_low": low, f"{name}_high": high}


def _curves(runs: Records) -> dict[str, Any]:
    low, high = wilson(runs["secures_value"].sum(axis=0), len(runs))
    curves = {
        "episodes": runs["episodes"][0],
        "share_unbeatable": runs["unbeatable"].mean(axis=0),
        "share_secures_value": runs["secures_value"].mean(axis=0),
        "share_low": low,
        "share_high": high,
    }
    is_searched = "corrections" in (runs.dtype.names or ())
    for name in ("suboptimal", *(_LATER_MEASURES if is_searched else ()), "win_random"):
        least, middle, most = crossings.band(runs[name])
        curves |= {name: middle, f"{name}_low": least, f"{name}_high": most}
    return curves


def _with_whole_counts(table: pd.DataFrame) -> pd.DataFrame:
    """Crossings as whole numbers of games, and empty where they never came."""
    measured = table.columns.drop(varied(table))
    counts = [
        column
        for column in measured
        if column.startswith((*CROSSINGS, "suboptimal", "corrections")) and column != "first_seed"
    ]
    return table.assign(
        **{name: table[name].replace(np.inf, np.nan).astype("Int64") for name in counts}
    )
