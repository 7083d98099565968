"""The table of `noughts compare`: a row for each pair, with a sentence that says what it shows."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from noughts.learning.study import fine_grid
from noughts.reporting import estimates
from noughts.reporting.comparing.contenders import Contender
from noughts.reporting.comparing.statistics import Comparison, compare_samples
from noughts.reporting.measures import CROSSINGS, MEASURES, lower_is_better
from noughts.support.arrays import Floats
from noughts.support.errors import InputError
from noughts.support.wording import count, percent

_MOST_PAIRS = 500


def table(sides: list[list[Contender]], measure: str, caveats: Sequence[str] = ()) -> pd.DataFrame:
    """Each side is what one name stands for. Every row gets the `caveats`, after its own."""
    pairs = [pair for two in combinations(sides, 2) for pair in _matched(*two)]
    if len(pairs) > _MOST_PAIRS:
        raise InputError(
            f"that is {len(pairs):,} pairs, and the limit is {_MOST_PAIRS}. Name fewer."
        )
    rows = pd.DataFrame([_row(a, b, measure) for a, b in pairs])
    if len(pairs) > 1:
        many = f"Where two are alike, each of these {len(pairs)} comparisons has its own 1 in 20"
        caveats = [*caveats, f"{many} chance of a false alarm."]
    rows["caveats"] = [[*own, *caveats] for own in rows["caveats"]]
    return rows


def _matched(first: list[Contender], second: list[Contender]) -> list[tuple[Contender, Contender]]:
    """Where a folder holds several learners or cells, each meets its namesake."""
    if len(first) == len(second) == 1:
        return [(first[0], second[0])]
    by_name = {(one.learner, one.name): one for one in second}
    pairs = [(a, by_name[a.learner, a.name]) for a in first if (a.learner, a.name) in by_name]
    if not pairs:
        raise InputError(
            "the two have no learner or cell in common. Name one of each, as in "
            f"`noughts compare {first[0].label} {second[0].label}`."
        )
    return pairs


def _row(a: Contender, b: Contender, measure: str) -> dict[str, Any]:
    _check_comparable(a, b, measure)
    limit = _limit(a, b)
    ours, theirs = _values(a, measure, limit), _values(b, measure, limit)
    paired = np.array_equal(a.runs["seed"], b.runs["seed"])
    found = compare_samples(ours, theirs, lower_is_better(measure), paired=paired, limit=limit)
    row: dict[str, Any] = {"a": a.label, "b": b.label, "measure": measure}
    for side, one, values in (("a", a, ours), ("b", b, theirs)):
        row[f"seeds_{side}"], row[f"episodes_{side}"] = len(values), one.episodes
        row[f"censored_{side}"] = int(np.isinf(values).sum())
        row[f"median_{side}"] = estimates.median(values)
    for name, (value, low, high) in found._asdict().items():
        row |= {name: value, f"{name}_low": low, f"{name}_high": high}
    better = a.label if found.probability.value > 0.5 else b.label
    return row | {
        "paired": paired,
        "better": better if found.differs else None,
        "sentence": _sentence(a, b, measure, found),
        "caveats": list(_caveats(a, b, row, limit, paired and np.array_equal(ours, theirs))),
    }


def _check_comparable(a: Contender, b: Contender, measure: str) -> None:
    if a.game != b.game:
        raise InputError(
            f"{a.label} and {b.label} played different games, so their numbers don't compare. "
            "Run both on one `board`."
        )
    if measure == "stays_at_ceiling" and isinstance(a.game[1], str):
        raise InputError(f"{a.game[1]} has no known ceiling. Use the measure win_random.")
    # A longer run has more chances to relapse, and what happened by a given count wasn't kept.
    if a.episodes != b.episodes and measure.startswith(("stays_", "relapses")):
        raise InputError(
            f"{a.label} ran for {a.episodes:,} games and {b.label} for {b.episodes:,}, and "
            f"{measure} depends on a run's length. Give both the same `episodes`, or use the "
            "measure first_unbeatable."
        )


def _limit(a: Contender, b: Contender) -> int:
    """The last count of games at which both were looked at."""
    return max(set(fine_grid(a.episodes)) & set(fine_grid(b.episodes)))


def _values(one: Contender, measure: str, limit: int) -> Floats:
    column, is_crossing = one.runs.get(measure), measure.startswith(CROSSINGS)
    is_numbers = column is not None and pd.api.types.is_numeric_dtype(column)
    if not is_numbers or (one.runs[measure].hasnans and not is_crossing):
        fix = "Run them again, or choose another measure."
        raise InputError(f"the runs of {one.label} lack numbers for {measure}. {fix}")
    values = one.runs[measure].to_numpy(float, na_value=np.inf).round(6)  # as the files have them
    return np.where(values > limit, np.inf, values) if is_crossing else values


def _sentence(a: Contender, b: Contender, measure: str, found: Comparison) -> str:
    chance, low, high = found.probability
    if found.differs and chance < 0.5:
        a, b, chance, low, high = b, a, 1 - chance, 1 - high, 1 - low
    odds = f"{percent(chance, 0)} (95% interval {percent(low, 0)} to {percent(high, 0)})"
    evidence = (
        f"a run of the first {MEASURES[measure]} with probability {odds}, a tie counting half"
    )
    if found.differs:
        return f"{a.label} beats {b.label}: {evidence}."
    return f"These seeds can't tell {a.label} from {b.label}: {evidence}."


def _caveats(
    a: Contender, b: Contender, row: dict[str, Any], limit: int, identical: bool
) -> Iterator[str]:
    measure, best_play = row["measure"], a.game[0]
    if "unbeatable" in measure and best_play.endswith("wins"):
        yield (
            f"With best play {best_play}, so no agent is unbeatable. Use the measure "
            "stays_securing_value."
        )
    elif row["censored_a"] == row["seeds_a"] and row["censored_b"] == row["seeds_b"]:
        yield "No run of either got there. Train for longer, or use the measure mistake_rate."
    elif identical:
        yield f"{a.label} and {b.label} gave the same number on every seed."
    if measure == "suboptimal":
        yield (
            "suboptimal counts only the positions that an agent reaches, so it flatters one that "
            "reaches few. The measure mistake_rate uses the same positions for all."
        )
    if row["censored_a"] or row["censored_b"]:
        yield (
            f"A run that hadn't got there by {count(limit, 'game')} is censored: it loses to every "
            "run that had, and ties with the others."
        )
    if a.episodes != b.episodes:
        lengths = f"{a.label} ran for {a.episodes:,} games and {b.label} for {b.episodes:,}"
        cut = measure.startswith(CROSSINGS)
        yield f"{lengths}, so " + (f"both are cut at {limit:,}." if cut else "the budgets differ.")
    if min(row["seeds_a"], row["seeds_b"]) < 4:
        yield "Fewer than 4 seeds can never show a difference. Run more."
    if any(one.cell and one.runs["seed"].min() <= 1 for one in (a, b)):
        yield (
            "A cell that you picked for doing best on these seeds is flattered. Confirm it on "
            "fresh ones with the sweep's first_seed."
        )
