import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from noughts.reporting import crossings
from noughts.reporting.csv_files import read_table, write_table
from noughts.reporting.intervals import wilson
from noughts.support.wording import percent

from helpers import rows

GRID = np.array([0, 10, 20, 30])
REACHED = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [0, 1, 1, 0], [0, 0, 0, 0]], dtype=bool)


def test_first_and_lasting_crossings_and_relapses():
    assert crossings.first(REACHED, GRID).tolist() == [10, 20, 10, np.inf]
    assert crossings.lasting(REACHED, GRID).tolist() == [30, 20, np.inf, np.inf]
    assert crossings.relapses(REACHED).tolist() == [1, 0, 1, 0]


def test_a_censored_seed_counts_in_the_median():
    assert crossings.median(np.array([10, 20, 30, np.inf, np.inf])) == 30
    assert crossings.median(np.array([10, np.inf, np.inf])) == np.inf


def test_the_bootstrap_interval_is_near_the_one_from_order_statistics():
    """Of 100 values, the 40th and the 60th enclose the median 95% of the time."""
    assert crossings.median_interval(np.arange(1.0, 101)) == pytest.approx((40, 60), abs=1)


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
