"""The tables of a study or a sweep: many seeds of each of several learners."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noughts.agents.catalog import YARDSTICKS, fitting, player
from noughts.core.graph import Graph
from noughts.core.minimax import minimax
from noughts.judging.counting import ceiling
from noughts.judging.verdict import BEST_PLAY
from noughts.learning.method import Method
from noughts.reporting import estimates, tables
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
    """Return what every run is measured against."""
    ceilings = {
        name: ceiling(graph, player(name, graph).policy).get("both", np.nan)
        for name in fitting(YARDSTICKS, graph.game)
    }
    return {"best_play": BEST_PLAY[int(minimax(graph)[0])], "ceilings": ceilings}


def gathered(proofs: list[dict[str, Any]], odds: list[Any], groups: int, seeds: range) -> Records:
    """Shape (groups, seeds, grid), from the record and the odds of each checkpoint."""
    rows = tables.checkpoints(proofs)
    verdicts = rows[["unbeatable", "secures_value"]].fillna(False).astype(bool)
    names = ["suboptimal", "mistake_rate", "corrections"]
    games = rows[["episodes", "games_played"]]
    table = pd.concat([games, verdicts, rows[names].astype(float)], axis=1)
    table["seed"] = np.tile(np.repeat(seeds, len(proofs) // groups // len(seeds)), groups)
    wins = [{row["opponent"]: row["win"] for row in rows if row["seat"] == "both"} for rows in odds]
    for name in YARDSTICKS:
        table[f"win_{name}"] = [found.get(name, np.nan) for found in wins]
    return table.to_records(index=False).reshape(groups, len(seeds), -1)


def tabulate(groups: Iterable[Group], yardsticks: dict[str, Any], coarse: Sequence[int]) -> Results:
    """`yardsticks` holds the `board`'s name too. The columns that end in `_published` look only at
    the `coarse` points of the grid."""
    ceilings = pd.Series(yardsticks["ceilings"], dtype=float).reindex(YARDSTICKS)
    parts = []
    for name, learner, runs, cell in groups:
        labels = {"learner": name} | {column_for(key): value for key, value in cell.items()}
        measures = _measures(runs, ceilings["random"], coarse)
        summary = {
            "method": learner.method,
            "afterstates": learner.shares_afterstates,
            "symmetry": learner.symmetry,
            "best_play": yardsticks["best_play"],
            **_summary(runs, measures, ceilings),
            "repairs": learner.repairs,
            "board": yardsticks["board"],
        }
        for later in _LATER_MEASURES:
            measures[later] = (
                runs[later][:, -1].copy() if _has(runs, later) else np.full(len(runs), np.nan)
            )
            summary |= _estimate(later, measures[later])
        row = {key: [fact] for key, fact in summary.items() if key not in labels}
        by_seed = {"seed": runs["seed"][:, 0], **measures}
        parts.append([_labelled(labels, columns) for columns in (row, by_seed, _curves(runs))])
    whole = (pd.concat(part, ignore_index=True) for part in zip(*parts, strict=True))
    return Results(*map(_with_whole_counts, whole))


def _labelled(labels: dict[str, Any], columns: dict[str, Any]) -> pd.DataFrame:
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({key: [label] * rows for key, label in labels.items()} | columns)


def _measures(runs: Records, ceiling_random: float, coarse: Sequence[int]) -> dict[str, Any]:
    """Each holds one number per seed."""
    grid, perfect = runs["episodes"][0], runs["suboptimal"] == 0
    few, few_grid = runs[:, np.isin(grid, coarse)], grid[np.isin(grid, coarse)]
    if _has(runs, "games_played"):  # a run may stop between two distant checkpoints
        grid = runs["games_played"]
    at_ceiling = runs["secures_value"] & (runs["win_random"] > ceiling_random - 1e-9)
    return {
        "first_unbeatable": estimates.first(runs["unbeatable"], grid),
        "stays_unbeatable": estimates.lasting(runs["unbeatable"], grid),
        "first_perfect": estimates.first(perfect, grid),
        **{f"win_{name}": runs[f"win_{name}"][:, -1].copy() for name in YARDSTICKS},
        "stays_perfect": estimates.lasting(perfect, grid),
        "stays_at_ceiling": estimates.lasting(at_ceiling, grid),
        "stays_securing_value": estimates.lasting(runs["secures_value"], grid),
        "relapses": estimates.relapses(runs["secures_value"]),
        "first_unbeatable_published": estimates.first(few["unbeatable"], few_grid),
        "stays_unbeatable_published": estimates.lasting(few["unbeatable"], few_grid),
        "relapses_published": estimates.relapses(few["secures_value"]),
        "suboptimal": runs["suboptimal"][:, -1].copy(),
    }


def _summary(runs: Records, measures: dict[str, Any], ceilings: pd.Series) -> dict[str, Any]:
    """Medians over seeds with their intervals, and shares of seeds."""
    final, left = runs[:, -1], measures["suboptimal"]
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
        "share_perfect": np.nan if np.isnan(left).any() else np.mean(left == 0),
        **{f"ceiling_{name}": ceilings[name] for name in YARDSTICKS},
        **_estimate("suboptimal", left),
        "first_seed": final["seed"].min(),
    }


def _has(runs: Records, name: str) -> bool:
    return name in (runs.dtype.names or ())


def _estimate(name: str, values: Floats) -> dict[str, float]:
    low, high = (np.nan, np.nan) if np.isnan(values).any() else estimates.median_interval(values)
    return {name: estimates.median(values), f"{name}_low": low, f"{name}_high": high}


def _curves(runs: Records) -> dict[str, Any]:
    low, high = estimates.wilson(runs["secures_value"].sum(axis=0), len(runs))
    curves = {
        "episodes": runs["episodes"][0],
        "share_unbeatable": runs["unbeatable"].mean(axis=0),
        "share_secures_value": runs["secures_value"].mean(axis=0),
        "share_low": low,
        "share_high": high,
    }
    # Only runs that count corrections take the mistake rate at every point.
    for name in (
        "suboptimal",
        *(_LATER_MEASURES if _has(runs, "corrections") else ()),
        "win_random",
    ):
        middle, least, most = estimates.quantile(runs[name], (0.5, *estimates.CENTRAL))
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
