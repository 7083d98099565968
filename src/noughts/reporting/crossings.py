"""When runs reach a goal. A run that never does is censored: it counts, as infinity.

`reached` is a boolean array of shape (seeds, grid), and `grid` holds the episode counts, for
all seeds or for each.
"""

import numpy as np

from noughts.reporting.intervals import CENTRAL
from noughts.support.arrays import Bools, Floats, Ints


def first(reached: Bools, grid: Ints) -> Floats:
    """Per seed: the first count at which the goal is reached."""
    counts: Floats = np.where(reached, grid, np.inf).min(axis=1, initial=np.inf)
    return counts


def lasting(reached: Bools, grid: Ints) -> Floats:
    """Per seed: the first count from which the goal is kept to the end."""
    return first(np.logical_and.accumulate(reached[:, ::-1], axis=1)[:, ::-1], grid)


def relapses(reached: Bools) -> Ints:
    """Per seed: how often the goal was lost again."""
    losses: Ints = (reached[:, :-1] & ~reached[:, 1:]).sum(axis=1)
    return losses


def median(values: Floats) -> float:
    """The least value that half of them reach. It never averages, so it can take infinities."""
    return float(np.quantile(values, 0.5, method="inverted_cdf"))


def central(values: Floats) -> tuple[float, float]:
    """The ends of the central 95%."""
    low, high = np.quantile(values, CENTRAL, method="inverted_cdf")
    return float(low), float(high)


def band(values: Ints) -> Floats:
    """At each point of the grid: the low end of the central 95%, the median and the high end."""
    levels = CENTRAL[0], 0.5, CENTRAL[1]
    rows: Floats = np.quantile(values, levels, axis=0, method="inverted_cdf")
    return rows
