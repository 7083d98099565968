"""Whether one learner beats another, from one number per seed.

A run that never got there is censored, and its number is infinity. It is worse than every run that
did, and level with every other that didn't. So no estimate here depends on how long it would
really have taken.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from noughts.reporting.estimates import CENTRAL, FEWEST_SEEDS, median, quantile, wilson
from noughts.support.arrays import Floats

_RESAMPLES = 4000


class Estimate(NamedTuple):
    """With a 95% interval. What the runs leave open is NaN, or for an end, infinite."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    difference: Estimate  # a's median less b's
    probability: Estimate  # that a run of a beats a run of b, with half for a tie

    @property
    def differs(self) -> bool:
        return not self.probability.low <= 0.5 <= self.probability.high


def compare_samples(
    a: ArrayLike,
    b: ArrayLike,
    lower_is_better: bool,
    *,
    paired: bool = False,
    limit: float | None = None,
) -> Comparison:
    """`paired` says that a[i] and b[i] share a seed. `limit` is where runs were censored."""
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if limit is None:
        limit = np.max([*a, *b], where=np.isfinite([*a, *b]), initial=0)
    higher = (-a, -b) if lower_is_better else (a, b)
    return Comparison(_difference(a, b, paired, limit), probability_higher(*higher, paired))


def probability_higher(a: Floats, b: Floats, paired: bool) -> Estimate:
    """The Mann–Whitney effect, or probability of improvement, with Brunner and Munzel's variance.

    The interval is Wilson's, for as many coin flips as would have that variance. Unlike a
    bootstrap's, it doesn't shrink to a point when every run of one beats every run of the other.
    """
    ranks = stats.rankdata([*a, *b])
    a_beats = (ranks[: len(a)] - stats.rankdata(a)) / len(b)  # per run: the share that it beats
    b_beats = (ranks[len(a) :] - stats.rankdata(b)) / len(a)
    chance, fewer = float(a_beats.mean()), min(len(a), len(b))
    if fewer < 2:
        return Estimate(chance, 0.0, 1.0)
    parts = [a_beats - b_beats] if paired else [a_beats, b_beats]
    variances = np.array([part.var(ddof=1) / len(part) for part in parts])
    if fewer < FEWEST_SEEDS or variances.sum() < 1e-18:
        # The runs can't show their own spread, so take the greatest that there could be.
        return Estimate(chance, *map(float, wilson(chance * fewer, fewer)))
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [len(part) - 1 for part in parts])
    flips = chance * (1 - chance) / variances.sum()
    ends = wilson(chance * flips, flips, z=float(stats.t.ppf(CENTRAL[1], freedom)))
    return Estimate(chance, *map(float, ends))


def _difference(a: Floats, b: Floats, paired: bool, limit: float) -> Estimate:
    """A percentile bootstrap. A censored median is only known to be over `limit`, so each end of
    the interval takes it to be whatever makes the interval widest."""
    whole = median(a), median(b)
    value = whole[0] - whole[1] if np.isfinite(whole).all() else np.nan
    if (fewer := min(len(a), len(b))) < FEWEST_SEEDS:
        return Estimate(value, -np.inf, np.inf)

    def least_and_most(a: Floats, b: Floats, axis: int) -> Floats:
        first, second = quantile(a, 0.5, axis), quantile(b, 0.5, axis)
        least = np.where(np.isinf(first), limit, first) - second
        most = first - np.where(np.isinf(second), limit, second)
        return np.stack([least, most])

    with np.errstate(invalid="ignore"):  # scipy's own interval and error can't take infinities
        least, most = stats.bootstrap(
            (a, b),
            least_and_most,
            paired=paired,
            n_resamples=_RESAMPLES,
            batch=500,
            method="percentile",
            rng=np.random.default_rng(0),
        ).bootstrap_distribution
    # Hesterberg's expanded percentiles, since the plain ones cover only 90% with six seeds.
    tail = stats.norm.cdf(np.sqrt(fewer / (fewer - 1)) * stats.t.ppf(CENTRAL[0], fewer - 1))
    return Estimate(value, float(quantile(least, tail)), float(quantile(most, 1 - tail)))
