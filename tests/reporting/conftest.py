import numpy as np
import pytest

from noughts.learning.catalog import make_learner
from noughts.learning.study import fine_grid
from noughts.replication.published import CHECKPOINTS
from noughts.reporting.study import Group, tabulate
from noughts.reporting.tables import write_table

_COUNTS = ("seed", "episodes", "suboptimal", "positions_known")
_ODDS = [f"{end}_{name}" for end in ("win", "loss") for name in ("random", "heuristic", "perfect")]
_FIELDS = [
    *((name, "i8") for name in _COUNTS),
    *((name, "?") for name in ("unbeatable", "secures_value")),
    *((name, "f8") for name in [*_ODDS, "mistake_rate"]),
]


def _runs(crossings, episodes=1000, first_seed=1):
    grid, crossings = np.array(fine_grid(episodes)), np.array(crossings, dtype=float)[:, None]
    runs = np.zeros((len(crossings), len(grid)), _FIELDS)
    runs["seed"], runs["episodes"] = first_seed + np.arange(len(runs))[:, None], grid
    runs["unbeatable"] = runs["secures_value"] = grid >= crossings
    runs["suboptimal"] = np.ceil(100 * np.maximum(0, 1 - grid / crossings))
    runs["mistake_rate"] = runs["suboptimal"] / 1000
    runs["win_random"] = runs["win_heuristic"] = 0.5 + 1 / crossings
    return runs


def _results(groups, best_play="draw", folder=None):
    learner = make_learner({"method": "q-learning"})
    cells = [
        Group(label, learner, runs) if isinstance(label, str) else Group("q", learner, runs, label)
        for label, runs in groups
    ]
    yardsticks = {
        "board": "3x3x3",
        "best_play": best_play,
        "ceilings": {"random": 0.9, "heuristic": 0.6},
    }
    results = tabulate(cells, yardsticks, CHECKPOINTS)
    kind = "sweep" if cells[0].varied else "study"
    for suffix, table in zip(("", "_runs", "_curves"), results, strict=True) if folder else ():
        write_table(table, folder / "tables" / f"{kind}{suffix}.csv")
    return results


@pytest.fixture
def runs_of():
    """Made-up runs: each seed is safe and perfect from its number of games, which may be inf."""
    return _runs


@pytest.fixture
def results_of():
    """The tables of (a learner's name or a cell's settings, runs), written to `folder` if given."""
    return _results
