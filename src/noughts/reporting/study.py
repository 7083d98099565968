"""The study's tables. `runs` is one learner's measures, shape (seeds, grid)."""

from typing import Any

import numpy as np
import pandas as pd

from noughts.replication import published
from noughts.reporting import crossings
from noughts.reporting.intervals import wilson
from noughts.support.arrays import Floats, Records

YARDSTICKS = ("random", "heuristic")
_CROSSINGS = ("first_", "stays_")


def on_published_checkpoints(runs: Records) -> Records:
    return runs[:, np.isin(runs["episodes"][0], published.CHECKPOINTS)]


def runs_table(learner: str, runs: Records, ceilings: dict[str, float]) -> pd.DataFrame:
    columns = {"learner": learner, "seed": runs["seed"][:, 0], **_per_seed(runs, ceilings)}
    return with_whole_counts(pd.DataFrame(columns))


def summary(runs: Records, ceilings: dict[str, float]) -> dict[str, Any]:
    """Medians over seeds with their intervals, and shares of seeds."""
    final = runs[:, -1]
    row: dict[str, Any] = {"seeds": len(runs), "episodes": final["episodes"][0]}
    for name, values in _per_seed(runs, ceilings).items():
        if name.startswith("relapses"):
            row[name.replace("relapses", "share_relapsed")] = np.mean(values > 0)
        else:
            row[name] = crossings.median(values)
            row[f"{name}_low"], row[f"{name}_high"] = crossings.median_interval(values)
    return row | {
        "censored": np.sum(~final["unbeatable"]),
        "share_unbeatable": final["unbeatable"].mean(),
        "share_secures_value": final["secures_value"].mean(),
        "share_perfect": np.mean(final["suboptimal"] == 0),
        **{f"ceiling_{name}": ceilings[name] for name in YARDSTICKS},
    }


def _per_seed(runs: Records, ceilings: dict[str, float]) -> dict[str, Any]:
    grid, coarse = runs["episodes"][0], on_published_checkpoints(runs)
    coarse_grid, perfect = coarse["episodes"][0], runs["suboptimal"] == 0
    at_ceiling = runs["secures_value"] & (runs["win_random"] > ceilings["random"] - 1e-9)
    return {
        "first_unbeatable": crossings.first(runs["unbeatable"], grid),
        "stays_unbeatable": crossings.lasting(runs["unbeatable"], grid),
        "first_perfect": crossings.first(perfect, grid),
        **{f"win_{name}": runs[f"win_{name}"][:, -1] for name in YARDSTICKS},
        "stays_perfect": crossings.lasting(perfect, grid),
        "stays_at_ceiling": crossings.lasting(at_ceiling, grid),
        "stays_securing_value": crossings.lasting(runs["secures_value"], grid),
        "relapses": crossings.relapses(runs["secures_value"]),
        "first_unbeatable_published": crossings.first(coarse["unbeatable"], coarse_grid),
        "stays_unbeatable_published": crossings.lasting(coarse["unbeatable"], coarse_grid),
        "relapses_published": crossings.relapses(coarse["secures_value"]),
    }


def curves_table(learner: str, runs: Records) -> pd.DataFrame:
    low, high = wilson(runs["secures_value"].sum(axis=0), len(runs))
    band: Floats = np.array([crossings.central(column) for column in runs["suboptimal"].T])
    return pd.DataFrame(
        {
            "learner": learner,
            "episodes": runs["episodes"][0],
            "share_unbeatable": runs["unbeatable"].mean(axis=0),
            "share_secures_value": runs["secures_value"].mean(axis=0),
            "share_low": low,
            "share_high": high,
            "suboptimal": [int(crossings.median(column)) for column in runs["suboptimal"].T],
            "suboptimal_low": band[:, 0].astype(int),
            "suboptimal_high": band[:, 1].astype(int),
        }
    )


def with_whole_counts(table: pd.DataFrame) -> pd.DataFrame:
    """Crossings as whole numbers of games, and empty where they never came."""
    counts = [column for column in table.columns if column.startswith(_CROSSINGS)]
    return table.replace(np.inf, np.nan).astype(dict.fromkeys(counts, "Int64"))
