"""Ratings and their intervals, on games that are drawn from the Bradley–Terry model itself."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from noughts.judging.arena import Pairing
from noughts.judging.ratings import standings

ELO = 400 / np.log(10)


def made_up(strengths, openings, rng, lopsided=0.0, mirrored=0.0):
    """Some openings are won by X whoever that is. In others, the better side wins both games."""
    pairings, luck = {}, rng.random(openings)
    for first, second in combinations(range(len(strengths)), 2):
        won = rng.random((openings, 2)) < expit(strengths[first] - strengths[second])
        won[luck < mirrored, 1] = won[luck < mirrored, 0]
        won[luck > 1 - lopsided] = True, False
        counts = np.zeros((2, 1, 1, 3), dtype=np.int64)
        counts[0, 0, 0] = won.sum(), 0, (~won).sum()
        points, keys = (2 * won).astype(np.int8).tobytes(), rng.bytes(16 * openings)
        pairings[first, second] = Pairing(counts, None, bytearray(points), bytearray(keys))
    return standings(list(map(str, range(len(strengths)))), pairings)


@pytest.mark.parametrize("strengths", [[0.4, -0.4], [1.5, -1.5], [0.9, 0.1, -1.0]])
@pytest.mark.parametrize(("openings", "mirrored"), [(15, 0), (50, 0), (50, 0.9)])
def test_the_intervals_cover(strengths, openings, mirrored):
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        found = {row["agent"]: row for row in made_up(strengths, openings, rng, 0, mirrored).rows}
        covered.append(found["0"]["rating_low"] <= ELO * strengths[0] <= found["0"]["rating_high"])
    assert np.mean(covered) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize(("lopsided", "mirrored"), [(0, 0), (0.5, 0), (0, 0.9)])
def test_an_agent_differs_from_itself_one_time_in_twenty(lopsided, mirrored):
    rng = np.random.default_rng(1)
    alarms = [made_up([0, 0], 100, rng, lopsided, mirrored).better for _ in range(600)]
    assert 0.02 <= np.mean([name is not None for name in alarms]) <= 0.07


def test_a_clean_sweep_gets_a_bound():
    rng = np.random.default_rng(0)
    assert made_up([20, -20], 10, rng).better == "0"
    best, worst = made_up([20, -20], 50, rng).rows
    assert (best["rating_high"], worst["rating_low"]) == (np.inf, -np.inf)
    assert 0 < best["rating_low"] < best["rating"] < 1000


def spread(agents, span):
    return np.linspace(span / 2, -span / 2, agents)


def camps(each, gap):
    return np.repeat(spread(2, gap), each)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ratings", "matches"),
    [
        (camps(2, 1000), 200),
        (camps(2, 2000), 50),
        (spread(8, 800), 200),
        (spread(8, 1200), 200),
        (spread(16, 800), 100),
        (spread(32, 3000), 10),
        (camps(16, 1500), 10),
    ],
)
def test_the_intervals_cover_however_many_agents_there_are_and_however_far_apart(ratings, matches):
    rng, covered = np.random.default_rng(0), np.zeros((matches, len(ratings)))
    for match in covered:
        for row in made_up(ratings / ELO, 50, rng).rows:
            place = int(row["agent"])
            match[place] = row["rating_low"] <= ratings[place] <= row["rating_high"]
    least = binom.ppf(0.005, matches, 0.95) / matches  # which a true 95% misses once in 200
    assert min(covered[:, 0].mean(), covered[:, -1].mean(), covered.mean()) >= least


def test_an_interval_among_many_equals_is_as_narrow_as_theory_says():
    """A rating's variance is 4 (n - 1) / (n² g), for n equal agents and g games a pair."""
    rows = made_up(np.zeros(32), 50, np.random.default_rng(0)).rows
    widths = [row["rating_high"] - row["rating_low"] for row in rows]
    expected = 2 * 1.96 * ELO * np.sqrt(4 * 31 / (32**2 * 100))
    assert np.mean(widths) == pytest.approx(expected, rel=0.08)


def test_groups_that_never_took_a_point_from_those_above_leave_open_ends():
    found = made_up([40, 40, 0, -40], 50, np.random.default_rng(0))
    rows = sorted(found.rows, key=lambda row: row["agent"])
    assert [np.isinf(row["rating_low"]) for row in rows] == [False, False, True, True]
    assert [np.isinf(row["rating_high"]) for row in rows] == [True, True, True, False]
    assert made_up([40, 0, -40], 50, np.random.default_rng(0)).better == "0"
