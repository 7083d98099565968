"""The columns of a study's or a sweep's tables, and the names of a sweep's cells."""

import json
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from noughts.agents.catalog import YARDSTICKS

CROSSINGS = ("first_", "stays_")  # counts of games, which a run may never reach

# Each measure of a run, and what the better of two runs does.
MEASURES = {
    "stays_unbeatable": "stays unbeatable sooner",
    "first_unbeatable": "is first unbeatable sooner",
    "stays_perfect": "stays perfect sooner",
    "first_perfect": "is first perfect sooner",
    "stays_securing_value": "stays sure of the game's value sooner",
    "stays_at_ceiling": "stays at the ceiling sooner",
    "mistake_rate": "ends with a lower mistake rate",
    "corrections": "ends with fewer corrections",
    "suboptimal": "ends with fewer sub-optimal positions",
    "relapses": "relapses less often",
    **{f"win_{name}": f"wins more against {name}" for name in YARDSTICKS},
    "stays_unbeatable_published": "stays unbeatable from an earlier published checkpoint",
    "first_unbeatable_published": "is first unbeatable at an earlier published checkpoint",
    "relapses_published": "relapses at fewer published checkpoints",
}
DEFAULT_MEASURE = "stays_unbeatable"
UNTIL_SAFE = "stays_securing_value"  # the measure by which reports rank learners
_AFTER_SETTINGS = ("method", "seed", "episodes")
_OURS = {*MEASURES, *_AFTER_SETTINGS}
_OURS |= {"learner", "seeds", "first_seed", "censored", "repairs", "board"}


def lower_is_better(measure: str) -> bool:
    return not measure.startswith("win_")


def column_for(setting: str) -> str:
    """A setting of a user's learner may have the name of one of our columns."""
    return f"{setting}_setting" if setting in _OURS else setting


def varied(table: pd.DataFrame) -> list[str]:
    """The columns of a sweep's settings, which come straight after `learner`."""
    if table.columns[0] != "learner":
        return []
    return list(takewhile(lambda column: column not in _AFTER_SETTINGS, table.columns[1:]))


def measured(table: pd.DataFrame, *columns: str) -> list[str]:
    """Return those of the columns that hold any number."""
    return [name for name in columns if name in table and table[name].notna().any()]


def yardsticks_in(table: pd.DataFrame) -> list[str]:
    """Return the opponents that the runs were measured against. Not every game has them all."""
    return [name for name in YARDSTICKS if measured(table, f"win_{name}")]


def spelt(value: Any) -> str:
    """A setting's value in full, as the config would have it."""
    plain = value.item() if isinstance(value, np.generic) else value
    return plain if isinstance(plain, str) else json.dumps(plain, default=str).replace('"', "")


def cell_name(row: Mapping[Any, Any] | pd.Series, settings: list[str], joint: str = ",") -> str:
    """As `noughts compare` takes it: `epsilon=0.1,step_size=0.5`."""
    return joint.join(f"{setting}={spelt(row[setting])}" for setting in settings)
