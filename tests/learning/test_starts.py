import numpy as np
import pytest

from noughts.core.game import SEATS
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.core.odds import greedy
from noughts.core.proof import prove, reachable
from noughts.games.lines.board import Board
from noughts.judging.judge import proof_record
from noughts.learning.catalog import make_learner, methods
from noughts.learning.environment import Environment, reachable_ratings
from noughts.learning.starts import Starts
from noughts.learning.training import Training
from noughts.randomness import stream
from noughts.support.sources import imported_by

SLOW = [pytest.param(method, marks=pytest.mark.slow) for method in ("alphazero", "dqn", "n-tuple")]
METHODS = ["monte-carlo", "q-learning", "td", *SLOW]


def run(graph, method, episodes, **settings):
    training = Training(graph, make_learner({"method": method, **settings}), 1)
    training.advance_to(episodes)
    return training


def same(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


@pytest.mark.parametrize("episodes", [0, 500, 20_000])
def test_its_mistakes_are_the_ones_that_the_proof_counts(graph, episodes):
    training = run(graph, "td", episodes, starts="mistakes")
    policy, rate = greedy(graph, training.ratings()), training.model.rate
    found, is_safe = Starts(training.env, training.learner).suboptimal(rate)
    assert is_safe == proof_record(training.agent("td"))["secures_value"]
    assert len(found) == sum(prove(graph, minimax(graph), policy, s).suboptimal for s in SEATS)
    for side in SEATS.values():
        its_moves = graph.per_move(reachable(graph, policy, side) & (graph.turn == side))
        assert np.array_equal(
            reachable_ratings(graph, rate)[its_moves], training.ratings()[its_moves]
        )


@pytest.mark.parametrize("starts", ["random", "mistakes"])
def test_a_share_of_the_games_start_from_the_pool(graph, starts):
    training = run(graph, "td", 0, starts=starts, starts_share=0.3, starts_every=20_000)
    source = Starts(training.env, training.learner)
    training.env.set_starts(source.draw(training.model, 0, stream(1)))
    drawn = training.env.start_positions
    assert (drawn != 0).mean() == pytest.approx(0.3, abs=0.01)
    assert graph.playable[drawn].all()
    assert np.isin(drawn[drawn != 0], source.suboptimal(training.model.rate)[0]).all() == (
        starts == "mistakes"
    )


@pytest.mark.parametrize("starts", ["random", "mistakes"])
def test_until_starts_after_a_run_is_the_usual_one(graph, starts):
    settings = {"starts": starts, "starts_every": 50, "starts_after": 120}
    is_usual = [
        np.array_equal(run(graph, "td", n, **settings).ratings(), run(graph, "td", n).ratings())
        for n in (150, 200)
    ]
    assert is_usual == [True, False]


@pytest.mark.parametrize("method", METHODS)
def test_the_schedule_is_in_games_whatever_the_pauses(graph, method):
    settings = {"starts": "mistakes", "starts_every": 15}
    paused = run(graph, method, 7, **settings)
    for episodes in (15, 16, 44, 70):
        state, at = paused.state(), paused.episodes
        paused = run(graph, method, 0, **settings)
        paused.restore(state, at, at)
        paused.advance_to(episodes)
    assert same(paused.state(), run(graph, method, 70, **settings).state())
    assert not np.array_equal(paused.ratings(), run(graph, method, 70).ratings())


@pytest.mark.parametrize("method", METHODS)
def test_positions_are_all_that_a_learner_gets(graph, method):
    """Handed the same positions, with no proof and no solver, it learns the very same."""
    repaired = run(graph, method, 0, starts="mistakes", starts_every=10)
    game = Environment(graph)
    blind = repaired.learner.starter(game)(stream(1, "train"))
    for start in range(0, 60, 10):
        repaired.advance_to(start + 10)
        game.set_starts(repaired.env.starts)
        blind.train(start, start + 10)
    assert same(blind.state(), repaired.model.state())


@pytest.mark.parametrize("method", sorted({*methods()} - {"monte-carlo", "n-tuple"}))
def test_a_learner_cannot_import_the_values(method):
    """Monte Carlo can, since `perfect` is one of its opponents, and n-tuple, for its walk."""
    used = imported_by(f"noughts.learning.methods.{method.replace('-', '_')}")
    assert not [name for name in used if any(w in name for w in ("judging", "training"))]


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_learner_asks_for_no_values(graph, method, monkeypatch):
    training = run(graph, method, 30, starts="mistakes", starts_every=30)
    monkeypatch.delattr("noughts.games.lines.board.Solver")
    monkeypatch.delattr("noughts.core.minimax.minimax")
    training.model.train(30, 60)
    held = {type(value).__name__ for value in vars(training.env).values()}
    assert held <= {"Graph", "Board", "bool", "ndarray", "NoneType"}
    assert graph.playable[training.env.start_positions].all()


@pytest.mark.parametrize("board", ["3x3x3", "3x4x3+gravity", "3x4x3+gravity+misere"])
def test_until_proved_stops_at_the_first_safe_agent_of_the_schedule(board):
    graph, settings = (
        graph_of(Board.model_validate(board)),
        {"starts": "mistakes", "symmetry": True},
    )
    stopped = run(graph, "q-learning", 10**9, until_proved=True, **settings)
    going = run(graph, "q-learning", 0, **settings)
    while not proof_record(going.agent("q"))["secures_value"]:
        going.advance_to(going.episodes + 500)
    assert (stopped.played, stopped.episodes) == (going.episodes, 10**9)
    assert np.array_equal(stopped.ratings(), going.ratings())
