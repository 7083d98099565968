import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from noughts.replication import published
from noughts.replication.claims import learning, verdicts
from noughts.reporting import crossings, findings, study, study_findings, tables
from noughts.reporting.csv_files import read_table, write_table
from noughts.reporting.intervals import wilson
from noughts.support.wording import percent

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


@pytest.mark.parametrize(
    ("holds", "verdict"),
    [
        (100, "consistent"),
        (50, "consistent"),
        (49, "some seeds"),
        (5, "some seeds"),
        (4, "not supported"),
    ],
)
def test_the_verdict_on_a_statement(holds, verdict):
    assert verdicts.statement(np.arange(100) < holds, "so") == (
        f"so in {holds}% of 100 seeds",
        verdict,
    )


@pytest.mark.parametrize(("printed", "inside"), [(2, False), (3, True), (98, True), (99, False)])
def test_the_verdict_on_a_sampled_figure(printed, inside):
    found = verdicts.sampled([printed], [np.arange(1, 101)], places=0)
    assert found == ("50 (3 to 98)", "consistent" if inside else "not supported")


def the_published_run(last=400_000):
    """A study in which every seed went just as the write-up's run did."""
    grid = [games for games in published.CHECKPOINTS if games <= last]
    odds = [
        (f"{end}_{name}", "f8")
        for end in ("win", "loss")
        for name in ("random", "heuristic", "perfect")
    ]
    counts = [(name, "i8") for name in ("seed", "episodes", "suboptimal", "positions_known")]
    runs = np.zeros((20, len(grid)), [*counts, ("unbeatable", "?"), ("secures_value", "?"), *odds])
    runs["episodes"], runs["suboptimal"] = grid, [published.SUBOPTIMAL[games] for games in grid]
    runs["unbeatable"] = runs["secures_value"] = runs["episodes"] >= 100_000
    return runs


def test_the_published_run_supports_its_own_curve_but_not_its_20_000():
    found = {c.claim: c.verdict for c in learning.claims({"published": the_published_run()})}
    assert {v for claim, v in found.items() if claim.startswith(("Sub-opt", "Perf", "Unb"))} == {
        "consistent"
    }
    assert found["Games from unbeatable to perfect"] == "consistent"
    assert found["Games to find the last seven bad moves"] == "not supported"
    assert found["Weak opponents teach it which safe move wins most"] == "not run"


def test_claims_past_the_end_of_the_study_are_not_run():
    found = {c.claim: c.verdict for c in learning.claims({"published": the_published_run(6000)})}
    assert found["Sub-optimal positions at 6,000 games"] == "consistent"
    assert (
        found["Sub-optimal positions at 12,000 games"]
        == found["Unbeatable at 100,000 games"]
        == "not run"
    )


def test_too_few_seeds_reject_nothing():
    found = {c.claim: c.verdict for c in learning.claims({"published": the_published_run()[:19]})}
    assert found["Games to find the last seven bad moves"] == "not run"
    assert found["Unbeatable at 100,000 games"] == "consistent"


@pytest.mark.parametrize(
    ("wins", "sentence"),
    [
        ([0.5], "a wins 50.0%"),
        ([0.5, 0.5], "every learner wins 50.0%"),
        ([0.5, 0.2, 0.5], "a and c win most: 50.0%"),
        ([0.2, 0.5], "b wins most: 50.0%, where the quickest learner, a, wins 20.0%"),
    ],
)
def test_ties_are_named(wins, sentence):
    table = pd.DataFrame({"learner": list("abc")[: len(wins)], "win_heuristic": wins})
    table["stays_securing_value"] = 10
    assert study_findings.aggression(table) == f"Against heuristic, {sentence}"


def test_a_seed_that_never_gets_there_keeps_its_row(tmp_path):
    runs = the_published_run()
    runs["unbeatable"][:12] = False
    ceilings = {"random": 1, "heuristic": 1}
    write_table(study.runs_table("published", runs, ceilings), tmp_path / "runs.csv")
    lines = (tmp_path / "runs.csv").read_text().splitlines()[1:]
    assert [line.split(",")[3] for line in lines] == [""] * 12 + ["100000"] * 8
    summary = study.summary(runs, ceilings)
    assert (summary["censored"], summary["stays_unbeatable"]) == (12, np.inf)


@pytest.mark.parametrize(
    ("safe", "sentence"),
    [
        ([0, 0, 1, 1], "proved unbeatable from 20 games on, with 2 sub-optimal positions left."),
        ([0, 1, 0, 1], "from 30 games on, with 2 sub-optimal positions left. It relapsed at 1 "),
        ([0, 1, 1, 0], "is beatable after 30 games"),
        ([0, 0, 0, 0], "is beatable after 30 games"),
    ],
)
def test_the_finding_follows_the_checkpoints(safe, sentence):
    rest = {
        "suboptimal": 2,
        "suboptimal_x": 1,
        "suboptimal_o": 1,
        "perfect": False,
        "best_play": "draw",
    }
    proofs = [
        {"episodes": n, "secures_value": bool(s), **rest} for n, s in zip(GRID, safe, strict=True)
    ]
    assert sentence in findings.training(tables.checkpoints(proofs), "mine")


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
