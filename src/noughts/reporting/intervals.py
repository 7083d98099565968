"""Uncertainty, always at 95%."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from noughts.support.arrays import Floats

CENTRAL = (0.025, 0.975)
FEWEST_SEEDS = 6  # of fewer, even the least and the greatest miss the median over 5% of the time
Z = NormalDist().inv_cdf(CENTRAL[1])


def wilson(successes: ArrayLike, trials: ArrayLike, z: float = Z) -> tuple[Floats, Floats]:
    """Wilson's score interval for a share, element by element."""
    # scipy has this for one share at a time, behind an import that takes longer than the job.
    hits, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    centre = (hits + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(hits * (n - hits) / n + z**2 / 4) / (n + z**2)
    return np.where(hits == 0, 0.0, centre - half), np.where(hits == n, 1.0, centre + half)
