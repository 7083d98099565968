import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from noughts.reporting import measures
from noughts.reporting.measures import median_interval, wilson
from noughts.reporting.tables import read_table, write_table
from noughts.support.wording import percent

from helpers import rows

GRID = np.array([0, 10, 20, 30])
REACHED = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [0, 1, 1, 0], [0, 0, 0, 0]], dtype=bool)


def test_first_and_lasting_crossings_and_relapses():
    assert measures.first(REACHED, GRID).tolist() == [10, 20, 10, np.inf]
    assert measures.lasting(REACHED, GRID).tolist() == [30, 20, np.inf, np.inf]
    assert measures.relapses(REACHED).tolist() == [1, 0, 1, 0]


def test_a_censored_seed_counts_in_the_median():
    assert measures.median(np.array([10, 20, 30, np.inf, np.inf])) == 30
    assert measures.median(np.array([10, np.inf, np.inf])) == np.inf


@pytest.mark.parametrize("seeds", [1, 5, 6, 7, 10, 20, 100, 2000])
def test_a_medians_interval_is_the_one_from_order_statistics(seeds):
    values = np.random.default_rng(seeds).permutation(seeds) + 1.0
    theirs = scipy.stats.quantile_test(values).confidence_interval(0.95)
    assert np.array_equal(median_interval(values), theirs, equal_nan=True)


@pytest.mark.parametrize("seeds", [6, 7, 10, 17, 100])
@pytest.mark.parametrize("step", [1e-9, 0.5], ids=["no ties", "ties"])
def test_a_medians_interval_covers(seeds, step):
    runs = np.ceil(np.random.default_rng(0).exponential(size=(4000, seeds)) / step) * step
    runs[runs > 2] = np.inf  # censored
    low, high = np.array([median_interval(values) for values in runs]).T
    truth = np.ceil(np.log(2) / step) * step
    assert np.mean((low <= truth) & (truth <= high)) >= 0.95 - 2 * np.sqrt(0.95 * 0.05 / 4000)


@pytest.mark.parametrize("trials", [20, 100, 10_000])
def test_a_shares_interval_covers_on_average(trials):
    rng = np.random.default_rng(0)
    shares = rng.random(20_000)
    low, high = wilson(rng.binomial(trials, shares), trials)
    assert np.mean((low <= shares) & (shares <= high)) == pytest.approx(0.95, abs=0.007)


@given(st.integers(1, 10**6), st.floats(0, 1))
def test_wilson_intervals_are_scipys(trials, share):
    hits = round(trials * share)
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson(hits, trials) == pytest.approx(expected, abs=1e-9)


def test_a_seed_that_never_gets_there_keeps_its_row(tmp_path, runs_of, results_of):
    results_of([("mine", runs_of([np.inf] * 12 + [100] * 8))], folder=tmp_path)
    runs, (summary,) = (rows(tmp_path / f"tables/{name}.csv") for name in ("study_runs", "study"))
    assert [run["stays_unbeatable"] for run in runs] == [""] * 12 + ["100"] * 8
    assert (summary["censored"], summary["stays_unbeatable"]) == ("12", "")


def test_a_sweep_has_the_studys_columns_and_its_settings_in_full(tmp_path, runs_of, results_of):
    cell = {
        "rate": 1e-7,
        "reward": -0.5,
        "symmetry": True,
        "rule": "=A1",
        "seed": 3,
        "first_n": 0.5,
    }
    results_of([("q", runs_of([10]))], folder=tmp_path)
    results_of([(cell, runs_of([10]))], folder=tmp_path)
    settings = {"rate": "1e-07", "reward": "-0.5", "symmetry": "true", "rule": "'=A1"}
    settings |= {"seed_setting": "3", "first_n": "0.5"}
    for suffix in (".csv", "_runs.csv"):
        (study,), (sweep,) = (rows(tmp_path / f"tables/{k}{suffix}") for k in ("study", "sweep"))
        assert sweep == study | settings
    assert read_table(tmp_path / "tables/sweep.csv")["rule"][0] == "=A1"


def test_rounding_never_hides_a_rare_loss():
    assert [percent(p) for p in (0, 1e-5, 0.1234, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "12.3%",
        ">99.9%",
        "100%",
    ]


def test_tables_keep_names_as_text(tmp_path):
    names = ["=1+1", "'=quoted", "007", "NA", "true", 'a,"b"']
    write_table(pd.DataFrame({"player": names, "p": -1e-9, "safe": True}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "'=1+1,0.000000,true"
    assert read_table(tmp_path / "t.csv")["player"].tolist() == names
