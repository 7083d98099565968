import json
import re

import pytest

from helpers import ROOT, assert_refused, noughts, rows

COLUMNS = {
    "random_games": "variation generator games x_wins o_wins draws p_x p_o p_draw x_wins_low",
    "checkpoints": "episodes positions_known suboptimal suboptimal_x suboptimal_o blunders "
    "missed_wins unbeatable perfect losing_line_x losing_line_o",
    "opponents": "episodes opponent seat win draw loss",
    "tournament": "x o p_x p_draw p_o games x_wins draws o_wins",
    "claims": "source claim published found verdict",
    "study_runs": "learner seed first_unbeatable stays_unbeatable first_perfect win_random "
    "win_heuristic",
}


def table(project, name):
    return rows(project.results / f"tables/{name}.csv")


def test_the_tables_have_their_promised_columns_and_values(finished):
    for name, columns in COLUMNS.items():
        assert list(table(finished, name)[0])[: len(columns.split())] == columns.split()
    untrained = table(finished, "checkpoints")[0]
    assert [untrained[key] for key in ("suboptimal", "unbeatable", "losing_line_o")] == [
        "3191",
        "false",
        "1 2 4 3 7",
    ]
    assert list(table(finished, "opponents")[2].values()) == [
        *("0", "random", "both", "0.436508", "0.126984", "0.436508", "0.955597")
    ]
    pairings = {(row["x"], row["o"]): row for row in table(finished, "tournament")}
    assert (len(pairings), pairings["cpu2", "cpu1"]["p_o"]) == (9, "0.009259")
    verdicts = {row["claim"]: row["verdict"] for row in table(finished, "claims")}
    assert verdicts["Sub-optimal positions before training"] == "exact"
    assert verdicts["Unbeatable at 100,000 games"] == "not run"


def test_the_summary_shows_every_figure_and_the_terminal_ends_with_findings(reference):
    readme = (reference.results / "README.md").read_text("utf-8")
    figures = {f"figures/{file.name}" for file in reference.results.glob("figures/*")}
    assert set(re.findall(r"\((figures/.*?)\)", readme)) == figures
    assert "12 of the post's 12 counts" in reference.shown
    assert "is beatable after 200 games" in reference.shown
    assert reference.shown.endswith("results/README.md.\n")


def test_checkpoint_n_is_of_the_latest_run(finished):
    def suboptimal():
        done = noughts("verify", "checkpoint:2e2", "--json", cwd=finished.folder)
        return sum(seat["suboptimal"] for seat in json.loads(done.stdout)["seats"].values())

    finished.run("training", "--config", "learner=bounds")
    assert suboptimal() == int(table(finished, "checkpoints")[-1]["suboptimal"]) < 100
    shown = noughts("verify", "checkpoint:200", cwd=finished.folder).stdout
    assert "Trained as bounds, from seed 23, for 200 games." in shown
    assert_refused(noughts("verify", "checkpoint:7", cwd=finished.folder), "0, 100, 200")
    readme = (finished.results / "README.md").read_text("utf-8")
    assert "Not run with these settings: tournament and site" in readme
    assert "## Tournament" not in readme


def test_a_study_runs_only_new_seeds_and_new_learners(finished, reference):
    seeds = r"running seeds (\d+) to (\d+)"
    finished.run("study_tables", "--config", "study={seeds: 23, learners: [published, td]}")
    assert finished.logged(seeds) == [(1, 23), (4, 23)]
    ours = table(finished, "study_runs")[22]
    assert (ours["learner"], ours["seed"]) == ("published", "23")
    assert ours["win_random"] == table(finished, "opponents")[-1]["win"]  # the main run's seed

    finished.run("study_tables", "--config", "study.seeds=2")
    assert finished.logged(seeds) == []
    assert table(finished, "study_runs") == table(reference, "study_runs")[:2]


def test_the_documented_way_to_add_a_learner_works(finished):
    page = (ROOT / "docs/reference/learners.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.S)
    finished.own_source("learning/methods/averaging.py").write_text(code, "utf-8")
    finished.run_tables("learner=averaging", "checkpoints=[0]", "episodes=1e4")
    untrained, trained = (int(row["suboptimal"]) for row in table(finished, "checkpoints"))
    assert trained < untrained / 4


def test_a_larger_board_runs_and_leaves_out_what_is_only_for_3x3(finished):
    larger = [
        "--config",
        "board={rows: 3, columns: 4, line: 3}",
        "learner=bounds",
        "episodes=2e4",
        "checkpoints=[0]",
    ]
    assert_refused(noughts("run", *larger, cwd=finished.folder), "cpu1 is defined only on 3×3")
    config = finished.folder / "config.yaml"
    config.write_text(re.sub("tournament:.*", "", config.read_text()))
    shown = finished.run(*larger).stdout
    last = table(finished, "checkpoints")[-1]
    assert (last["unbeatable"], last["secures_value"]) == ("false", "true")
    assert "sure of the game's value from 20,000 games" in shown
    assert "Left out, as they exist only for 3×3" in shown
    assert {row["generator"] for row in table(finished, "random_games")} == {"splitmix64"}
    assert not {"claims.csv", "tournament.csv", "study.csv"} & finished.tables().keys()
    assert not (finished.results / "site/index.html").exists()

    on_request = ["tournament.players=[blind, trained]", "study.learners=[bounds]"]
    finished.run("tournament", "study", *larger, *on_request)
    # Both find X's forced win.
    assert [row["p_x"] for row in table(finished, "tournament")] == ["1.000000"] * 4
    assert table(finished, "study")[0]["best_play"] == "X wins"


def test_a_users_agents_join_the_tournament_and_relapses_are_flagged(finished):
    for games, name in {10: "heuristic", 200: "perfect", 3000: "blind"}.items():
        (finished.folder / f"q{games}.csv").write_text(noughts("export", name).stdout)
    bot = finished.folder / "bot.py"
    bot.write_text("def move(board):\n    return board.index('.')\n")
    with (finished.folder / "config.yaml").open("a") as config:
        config.write("agents: {'<i>mine': 'q*.csv', bot: 'bot.py:move'}\n")
    finished.run("tournament")

    series = table(finished, "agent_checkpoints")[:3]
    assert [(row["episodes"], row["suboptimal"], row["relapse"]) for row in series] == [
        *(("10", "467", "false"), ("200", "0", "false"), ("3000", "168", "true"))
    ]
    pairings = {(row["x"], row["o"]): row for row in table(finished, "tournament")}
    assert float(pairings["<i>mine", "cpu2"]["p_x"]) == pytest.approx(0.875)
    assert "<i>" not in (finished.results / "README.md").read_text("utf-8")

    before = finished.tables()
    bot.write_text("def move(board):\n    raise KeyError(board)\n")
    failed = noughts("run", "tournament", cwd=finished.folder)
    assert failed.returncode != 0
    assert re.fullmatch(r"error: .*KeyError.*\n", failed.stderr)
    assert finished.tables() == before
