import numpy as np
import pandas as pd
import pytest

from noughts.core.graph import graph_of
from noughts.games.lines.board import Board
from noughts.replication import claims, published, reruns
from noughts.replication.claims import claims_table
from noughts.reporting.tables import read_table

from helpers import ROOT

COUNTS = {
    f"X wins / O wins / draws in {games:,} games of {kind}"
    for kind, games in published.RANDOM_GAMES
}
LINES, BEST_PLAY = "Its list of winning lines is complete", "The result of best play"
POSITIONS, FAULTS = "Positions with a move to make", "Sub-optimal positions before training"
CURVE = "The curve of sub-optimal positions"


def judged(graph):
    replay = read_table(ROOT / "results/tables/random_games.csv").query("generator == 'r'")
    counts = reruns.replay_post(graph)
    rows = zip(replay["variation"], replay["games"], strict=True)
    replay[["x_wins", "draws", "o_wins"]] = [counts[row] for row in rows]
    return claims_table(graph, replay, {}).set_index("claim")["verdict"]


def another_generator(seed):
    rng = np.random.default_rng(seed)
    while True:
        yield from rng.random(4096).tolist()


def test_every_exact_claim_is_one_that_a_fault_below_fails(graph):
    found = judged(graph)
    assert set(found[found == "exact"].index) == {*COUNTS, LINES, BEST_PLAY, POSITIONS, FAULTS}
    assert "not supported" not in set(found)


def test_a_wrong_generator_fails_the_posts_counts(graph, monkeypatch):
    monkeypatch.setattr(reruns, "r_uniforms", another_generator)
    found = judged(graph)
    assert set(found[found == "not supported"].index) == COUNTS


def test_the_report_counts_the_replayed_figures_that_match():
    games = read_table(ROOT / "results/tables/random_games.csv")
    for table, same in ((games, 12), (games.assign(draws=0), 8)):
        said = claims.headlines({"random_games": table}, {"notes": []})
        assert f"R's generator reproduces {same} of the post's 12 counts exactly." in said


def test_wrong_rules_fail_the_claims_about_the_game():
    found = judged(graph_of(Board(line=2)))
    assert set(found[[LINES, BEST_PLAY, POSITIONS, FAULTS]]) == {"not supported"}


def test_a_judge_that_forgets_a_seat_fails_the_count_of_faults(graph, monkeypatch):
    right = claims.proof_record

    def only_as_x(agent):
        return right(agent) | {"suboptimal": right(agent)["suboptimal_x"]}

    monkeypatch.setattr(claims, "proof_record", only_as_x)
    found = judged(graph)
    assert set(found[found == "not supported"].index) == {FAULTS}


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
    found = claims.statement(np.arange(100) < holds, "so")
    assert found == (f"so in {holds}% of 100 seeds", verdict)


@pytest.mark.parametrize(("printed", "inside"), [(2, False), (3, True), (98, True), (99, False)])
def test_the_verdict_on_a_sampled_figure(printed, inside):
    found = claims.sampled([printed], [np.arange(1, 101)], places=0)
    assert found == ("50 (3 to 98)", "consistent" if inside else "not supported")


def test_a_sound_curve_is_rejected_about_one_time_in_twenty():
    walks = np.random.default_rng(1).normal(size=(1000, 101, 19)).cumsum(axis=2)
    found = [claims.sampled_curve(curves[0], curves[1:]).verdict for curves in walks]
    assert 30 <= found.count("not supported") <= 70


@pytest.fixture
def as_published(runs_of):
    """A study in which every seed went just as the write-up's run did."""
    runs = runs_of([100_000] * 20, episodes=400_000)
    for games, left in published.SUBOPTIMAL.items():
        runs["suboptimal"][runs["episodes"] == games] = left
    return runs


def claims_on(runs):
    return {claim.claim: claim for claim in claims.learning_claims({"published": runs})}


def test_the_published_run_supports_its_own_claims(as_published):
    found = claims_on(as_published)
    assert [name for name in found if "optimal" in name] == [CURVE]
    for name in (CURVE, claims.BOTH_MILESTONES, "Games to find the last seven bad moves"):
        assert found[name].verdict == "consistent"
    assert found["Weak opponents teach it which safe move wins most"].verdict == "not run"


def test_a_learner_with_half_the_faults_fails_the_curve(as_published):
    noise = np.random.default_rng(1).uniform(0.4, 0.6, as_published.shape)
    as_published["suboptimal"] = as_published["suboptimal"] * noise
    assert claims_on(as_published)[CURVE].verdict == "not supported"


def test_both_milestones_must_come_in_one_seed(as_published):
    grid = as_published["episodes"][0]
    as_published["unbeatable"][:9, grid == 100_000] = False
    as_published["suboptimal"][10:, grid == 150_000] = 1
    found = claims_on(as_published)
    assert found[claims.BOTH_MILESTONES].found == "both in 5% of 20 seeds"
    checkpoints = read_table(ROOT / "results/tables/checkpoints.csv")
    tables = {"claims": pd.DataFrame(found.values()), "checkpoints": checkpoints}
    line = claims.headlines(tables, {"learner": "published", "repair": "", "notes": []})[-1]
    assert line.endswith("is both in 5% of 20 seeds. This run is both.")


def test_claims_past_the_end_of_the_study_are_not_run(as_published):
    found = claims_on(as_published[:, as_published["episodes"][0] <= 100_000])
    assert found["Unbeatable at 100,000 games"].verdict == "consistent"
    assert found["Perfect at 150,000 games"].verdict == found[CURVE].verdict == "not run"


def test_too_few_seeds_give_no_verdict(as_published):
    assert {claim.verdict for claim in claims_on(as_published[:19]).values()} == {"not run"}
