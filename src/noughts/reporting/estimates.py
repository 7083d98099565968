"""Estimates over seeds: when runs reach a goal, medians, and intervals, always at 95%.

`reached` is a boolean array of shape (seeds, grid), and `grid` holds the episode counts, for
all seeds or for each.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from noughts.support.arrays import Bools, Floats, Ints

CENTRAL = (0.025, 0.975)
FEWEST_SEEDS = 6  # of fewer, even the least and the greatest miss the median over 5% of the time
Z = NormalDist().inv_cdf(CENTRAL[1])


def median_interval(values: Floats) -> tuple[float, float]:
    """The k-th least value and the k-th greatest, for the largest k that covers at least 95%.

    The number of values below the median is binomial, whatever their distribution, and ties only
    raise the coverage. With too few values both ends are NaN.
    """
    count, rank = len(values), 0
    exactly = at_most = 1  # the ways for `rank` of them to fall below the median, of 2**count
    while 40 * at_most <= 2**count:
        exactly, rank = exactly * (count - rank) // (rank + 1), rank + 1
        at_most += exactly
    ordered = np.sort(values)
    return (float(ordered[rank - 1]), float(ordered[-rank])) if rank else (np.nan, np.nan)


def wilson(successes: ArrayLike, trials: ArrayLike, z: float = Z) -> tuple[Floats, Floats]:
    """Wilson's score interval for a share, element by element."""
    # scipy has this for one share at a time, behind an import that takes longer than the job.
    hits, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    centre = (hits + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(hits * (n - hits) / n + z**2 / 4) / (n + z**2)
    return np.where(hits == 0, 0.0, centre - half), np.where(hits == n, 1.0, centre + half)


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


def quantile(values: ArrayLike, levels: ArrayLike, axis: int = 0) -> Floats:
    """Return the least value that each share of the values reach. They may be infinite."""
    found = np.quantile(np.asarray(values), np.asarray(levels), axis, method="inverted_cdf")
    return np.asarray(found, float)


def median(values: Floats) -> float:
    return float(quantile(values, 0.5))
