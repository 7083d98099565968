import numpy as np
import pytest

from noughts.agents.catalog import player
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax, move_values
from noughts.core.odds import hunter
from noughts.games.lines.board import Board
from noughts.judging.judge import proof_record
from noughts.learning.catalog import make_learner, presets
from noughts.learning.choices import decayed
from noughts.learning.environment import all_ratings
from noughts.learning.learner import Learner
from noughts.learning.study import fine_grid, study_runs
from noughts.learning.training import Training
from noughts.randomness import below, uniform

from helpers import position

TABLES = [name for name, built in presets().items() if isinstance(make_learner(built), Learner)]


def learner(name, **changes):
    return make_learner(presets()[name] | changes)


def trained(graph, name, episodes, seed=1, **changes):
    training = Training(graph, learner(name, **changes), seed)
    training.advance_to(episodes)
    return training


@pytest.mark.parametrize("name", TABLES)
def test_an_untrained_learner_is_the_random_player(graph, name):
    record = proof_record(trained(graph, name, 0).agent(name))
    assert (record["suboptimal"], record["positions_known"]) == (3191, 0)


@pytest.mark.parametrize("name", TABLES)
def test_a_run_depends_on_its_seed_and_not_on_where_it_paused(graph, name):
    paused = trained(graph, name, 1)
    for episodes in (2, 77, 150, 3000):
        paused.advance_to(episodes)
    straight = trained(graph, name, 3000)
    assert (paused.model.table.tobytes(), paused.rng) == (
        straight.model.table.tobytes(),
        straight.rng,
    )
    assert (
        trained(graph, name, 50, seed=2).model.table != trained(graph, name, 50).model.table
    ).any()


def test_monte_carlo_matches_two_other_implementations_in_distribution(graph):
    """Their medians over 200 seeds, within a quarter of the width of their central 95%."""
    runs = study_runs(graph, learner("published"), range(1, 31), [1500, 6000, 25_000])
    found = np.median(runs["suboptimal"], axis=0)
    assert (abs(found - [844, 315, 44]) < np.array([280, 169, 39]) / 4).all()


def test_the_first_credit_sets_a_value_and_later_ones_move_it():
    # On a line of three squares, X wins with two in a row if and only if O doesn't take the middle.
    graph = graph_of(Board(rows=1, columns=3, line=2))
    steps = {"step_size_start": 0.25, "step_size_end": 0.25, "draw_reward": 0.5}
    training = Training(
        graph, learner("only-self", exploring_starts=0, epsilon_start=1, **steps), 1
    )
    for episode in range(1, 60):
        before = training.model.table.copy()
        training.advance_to(episode)
        made = np.flatnonzero(training.model.table["visits"] != before["visits"])
        result = graph.result[graph.child[made[-1]]]
        for ply, move in enumerate(made):
            reward, old = result * (-1) ** ply if result else 0.5, before["value"][move]
            expected = old + 0.25 * (reward - old) if before["visits"][move] else reward
            assert training.model.table["value"][move] == pytest.approx(expected)
        assert len(made) == 3


def test_a_running_mean_of_random_play_finds_the_odds_of_random_play(graph):
    changes = {"epsilon_start": 1, "epsilon_end": 1, "exploring_starts": 0}
    table = trained(
        graph, "running-mean", 300_000, opponent_mix={"self": 1}, **changes
    ).model.table[:9]
    assert table["visits"].sum() == 300_000
    assert np.average(table["value"], weights=table["visits"]) == pytest.approx(
        374 / 1260, abs=0.006
    )


@pytest.mark.parametrize(
    ("changes", "share"),
    [
        ({"exploring_starts": 0, "opponent_mix": {"cpu2": 1}}, 1 / 2),
        ({"exploring_starts": 0}, 0.3 + 0.7 / 2),
        ({"exploring_starts": 0.5, "opening_plies": 3, "opponent_mix": {"self": 1}}, 0.5 + 0.5 / 4),
    ],
)
def test_only_the_agents_own_moves_are_credited(graph, changes, share):
    """How often it is the agent that makes the first move, and not an opponent or the opening."""
    openings = trained(graph, "published", 100_000, **changes).model.table["visits"][:9]
    assert openings.sum() / 100_000 == pytest.approx(share, abs=0.006)


def test_the_opponent_in_the_mix_is_the_one_that_plays(graph):
    training = trained(graph, "published", 5000, opponent_mix={"cpu1": 1}, exploring_starts=0)
    known = [training.known()[position(graph, board)] for board in ("....X....", "X........")]
    assert known == [True, False]  # cpu1 always opens in the centre


def test_the_schedule_falls_in_a_line_and_then_stays():
    found = [decayed(0.2, 0.01, episode, 240_000) for episode in (0, 120_000, 240_000, 10**9)]
    assert found == pytest.approx([0.2, 0.105, 0.01, 0.01])
    assert decayed(0.2, 0.01, 0, 0) == 0.01


def test_shared_entries_count_as_known(graph):
    training = trained(graph, "symmetric", 1, exploring_starts=0, opponent_mix={"self": 1})
    assert training.known().sum() > training.model.learned().sum()
    assert len(set(training.ratings()[[0, 2, 6, 8]])) == 1


@pytest.mark.parametrize("symmetry", [False, True])
def test_q_learning_converges_to_minimax(graph, symmetry):
    settings = {"step_size": 1, "epsilon": 1, "discount": 1, "symmetry": symmetry}
    training = trained(graph, "q-learning", 400_000, **settings)
    assert np.array_equal(training.ratings(), move_values(graph))


def test_q_learning_equals_the_textbook_loop(graph):
    training = Training(graph, learner("q-learning", step_size=0.5, epsilon=0.2, discount=0.75), 1)
    rng, values = training.rng.copy(), np.zeros(len(graph.child))
    for _ in range(3000):
        position = 0
        while moves := graph.moves(position):
            if uniform(rng) >= 0.2:
                moves = [move for move in moves if values[move] == values[moves].max()]
            move = moves[below(rng, len(moves))]
            side, position = graph.turn[position], graph.child[move]
            replies = values[graph.moves(position)] if graph.moves(position) else None
            target = side * graph.result[position] if replies is None else -0.75 * replies.max()
            values[move] += 0.5 * (target - values[move])
    training.advance_to(3000)
    assert np.array_equal(training.ratings(), values)


def test_td_backs_up_greedy_moves_and_not_exploratory_ones(graph):
    exploring = trained(graph, "td", 2000, epsilon=1).ratings()
    assert not exploring[: graph.first[graph.ply_start[3]]].any()
    assert proof_record(trained(graph, "td", 200_000, symmetry=True).agent("td"))["unbeatable"]


@pytest.mark.parametrize("name", [name for name in presets() if name.startswith("bounds")])
def test_bounds_always_hold_the_truth_and_close_on_it(graph, name):
    results, training = move_values(graph), Training(graph, learner(name), 1)
    chances = hunter(graph, player("random", graph).policy)
    safe = (chances >= 0) & (results >= 0)
    for episodes in (20, 100, 1000, 400_000):
        training.advance_to(episodes)
        table = training.model.table[training.model.entry]
        assert (table["lower"] <= results).all()
        assert (results <= table["upper"]).all()
        assert (table["win_lower"][safe] <= chances[safe] + 1e-9).all()
        assert (chances[safe] <= table["win_upper"][safe] + 1e-9).all()
    assert np.array_equal(table["lower"], table["upper"])
    assert table["win_lower"][safe] == pytest.approx(chances[safe])


def test_bounds_meets_its_targets_over_100_seeds(graph):
    runs = study_runs(graph, learner("bounds"), range(1, 101), [190, 500])
    assert runs["unbeatable"][:, 0].mean() > 0.5
    assert runs["unbeatable"][:, 1].all()
    assert runs["win_random"][:, 1] == pytest.approx(0.955597, abs=1e-6)


@pytest.mark.parametrize("name", ["bounds", "bounds-plain", "bounds-hopeful"])
def test_bounds_hears_no_result_that_it_has_not_played_into(graph, name):
    honest = trained(graph, name, 60)
    met = np.zeros(len(graph.code), dtype=bool)
    met[graph.child[honest.model.learned()[honest.model.entry]]] = True
    unmet = ~met & ~graph.playable
    assert unmet.sum() > 300

    def with_results_changed(where):
        result = np.where(where, (graph.result == 0) * -graph.turn, graph.result).astype(np.int8)
        result.flags.writeable = False
        return graph.changed(result=result)

    changed = with_results_changed(unmet)
    assert (minimax(changed) != minimax(graph)).sum() > 1000
    assert trained(changed, name, 60).model.table.tobytes() == honest.model.table.tobytes()
    assert (
        trained(with_results_changed(~graph.playable), name, 60).model.table.tobytes()
        != honest.model.table.tobytes()
    )


def test_bounds_secures_the_value_of_a_won_game():
    graph = graph_of(Board(rows=3, columns=4, line=3))
    record = proof_record(trained(graph, "bounds", 30_000).agent("bounds"))
    assert (record["secures_value"], record["unbeatable"]) == (True, False)


def test_a_studys_run_does_not_depend_on_its_batch(graph):
    together = study_runs(graph, learner("published"), range(1, 4), fine_grid(300))
    alone = study_runs(graph, learner("published"), range(3, 4), fine_grid(300))
    assert together[2].tobytes() == alone[0].tobytes()


VARIANTS = [
    "3x3x3+misere",
    "3x3x3+gravity",
    "3x3x3+gravity+misere",
    pytest.param("9x2x3+gravity", marks=pytest.mark.slow),
]


@pytest.mark.parametrize("board", VARIANTS)
def test_the_exact_learners_reach_minimax_under_any_rules(board):
    graph = graph_of(Board.model_validate(board))
    settings = {"step_size": 1, "epsilon": 1, "symmetry": True, "starts": "random"}
    assert np.array_equal(
        trained(graph, "q-learning", 300_000, **settings).ratings(), move_values(graph)
    )
    bounds = trained(graph, "bounds", 10**7)
    assert np.array_equal(bounds.model.table["lower"][bounds.model.entry], move_values(graph))
    assert bounds.played < bounds.episodes


@pytest.mark.parametrize("name", ["published", "td"])
@pytest.mark.parametrize("board", VARIANTS)
def test_the_others_learn_to_secure_the_value_under_any_rules(board, name):
    graph = graph_of(Board.model_validate(board))
    training = trained(graph, name, 150_000, symmetry=True, starts="mistakes", starts_every=2000)
    assert proof_record(training.agent(name))["secures_value"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["only-random", "q-learning", "td", "bounds-hopeful"])
def test_every_move_is_tried_where_there_are_more_than_sixteen(name):
    graph = graph_of(Board(rows=1, columns=17, line=2))
    model = trained(graph, name, 2000).model
    assert model.learned()[model.entry[graph.moves(0)]].all()


def test_a_run_that_stops_early_says_how_many_games_it_played(graph):
    run = trained(graph, "bounds", 400_000)
    assert 100 < run.played < 1000
    assert f"for {run.played} games" in run.origin
    just, before = (trained(graph, "bounds", run.played - less).model.table for less in (0, 1))
    assert just.tobytes() == run.model.table.tobytes() != before.tobytes()
    assert trained(graph, "td", 5000).played == 5000


def test_a_ratings_meaning_follows_the_settings():
    assert "average" in learner("running-mean").rating_meaning
    assert "average" not in learner("published").rating_meaning
    assert "a draw −0.5" in learner("published", draw_reward=-0.5).rating_meaning
    assert "multiplied by 0.9" in learner("q-learning", discount=0.9).rating_meaning
    assert "multiplied" not in learner("q-learning").rating_meaning


@pytest.mark.parametrize("name", ["symmetric", "td", "bounds"])
def test_a_table_rates_boards_as_it_rates_moves(graph, name):
    training = trained(graph, name, 200)
    assert np.array_equal(all_ratings(graph, training.model.rate), training.ratings())
