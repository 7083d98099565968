"""The rules that turn evidence into a verdict."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from noughts.reporting.estimates import CENTRAL, median, quantile
from noughts.support.arrays import Bools, Floats
from noughts.support.wording import count, percent

EXACT = "exact"
CONSISTENT = "consistent"
SOME_SEEDS = "some seeds"
NOT_SUPPORTED = "not supported"
NOT_RUN = "not run"
VERDICTS = (EXACT, CONSISTENT, SOME_SEEDS, NOT_SUPPORTED, NOT_RUN)


class Claim(NamedTuple):
    claim: str
    published: str
    found: str
    verdict: str


class Finding(NamedTuple):
    found: str
    verdict: str


def given(holds: bool, verdict: str) -> str:
    return verdict if holds else NOT_SUPPORTED


def rounds_to(found: Iterable[float], printed: Iterable[float], step: float) -> bool:
    return all(abs(f - p) <= step / 2 for f, p in zip(found, printed, strict=True))


def statement(holds: Bools, meaning: str) -> Finding:
    """A statement that is true or false of each seed."""
    share = float(holds.mean())
    verdict = CONSISTENT if share >= 0.5 else given(share >= 0.05, SOME_SEEDS)
    return Finding(f"{meaning} in {percent(share, 0)} of {count(len(holds), 'seed')}", verdict)


def sampled(printed: Sequence[float], ours: Sequence[Floats], places: int) -> Finding:
    """Figures from one run, each beside ours over the seeds, allowing for their rounding."""
    slack, bands = 0.5 * 10.0**-places, [quantile(values, CENTRAL) for values in ours]
    inside = [
        low - slack <= p <= high + slack for p, (low, high) in zip(printed, bands, strict=True)
    ]
    found = " / ".join(
        f"{median(values):z,.{places}f} ({low:z,.{places}f} to {high:z,.{places}f})"
        for values, (low, high) in zip(ours, bands, strict=True)
    )
    return Finding(found, given(bool(np.all(inside)), CONSISTENT))


def sampled_curve(printed: Floats, ours: Floats) -> Finding:
    """One run's curve beside ours, shape (seeds, points). Its points move together, so it is
    judged whole: by how far it strays from the mean curve, in standard deviations."""
    curves = np.vstack([printed, ours])  # all on one footing, so that their ranks are fair
    spread = np.maximum(curves.std(axis=0), 1e-9)
    its, *others = np.square((curves - curves.mean(axis=0)) / spread).mean(axis=1)
    share = float(np.mean(np.array(others) >= its))
    found = f"{percent(share, 0)} of {count(len(ours), 'seed')} stray as far from the mean curve"
    return Finding(found, given(share >= 0.05, CONSISTENT))


def slashed(numbers: Iterable[float], places: int = 0) -> str:
    return " / ".join(f"{number:,.{places}f}" for number in numbers)
