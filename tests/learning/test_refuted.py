"""Proofs and counter-examples with no solver, against plain sets and recursion."""

import os
import sys

import numpy as np
import pytest

import noughts
from noughts import checker
from noughts.agents.backing_up import Patience, Walk
from noughts.agents.corrected import corrected
from noughts.agents.rated import RatedAgent
from noughts.agents.refutation import CLAIMS, refute
from noughts.agents.walk import Effort
from noughts.core.minimax import Minimax, minimax
from noughts.games.catalog import game_of
from noughts.games.lines.board import Board
from noughts.games.lines.solver import Solver
from noughts.games.own.game import LargeGame, numbers_of
from noughts.judging.certificate import write_certificate
from noughts.learning.catalog import make_learner
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.method import agent_of
from noughts.learning.training import Training

from helpers import ROOT
from own_games import SIDES, Maze, Naive, loaded
from referee import Referee

pytestmark = pytest.mark.slow  # compiling the walk takes a while
compiled = pytest.mark.xdist_group("n-tuple")
OWN_LEARNER = f"{ROOT}/examples/q_table.py:QTable"
UNTIL_PROVED = {"starts": "refuted", "until_proved": True}


@pytest.fixture
def without_solver(monkeypatch):
    """Every way to a true value raises, under each name that a module has for it."""

    def refuse(*_, **__):
        raise AssertionError("a solver or a minimax table was reached")

    def remove():
        for module in [one for name, one in sys.modules.items() if name.startswith("noughts.")]:
            for name, value in list(vars(module).items()):
                if value is minimax or name in ("searched_value", "game_value"):
                    monkeypatch.setattr(module, name, refuse)
        for kind, method in ((Solver, "__init__"), (Minimax, "__init__"), (LargeGame, "solver")):
            monkeypatch.setattr(kind, method, refuse)

    remove()
    return monkeypatch


def start(board, method, seed=1, **settings):
    game = loaded(board) if isinstance(board, str) and board[0].isupper() else game_of(board)
    return Training(game, make_learner({"method": method, **settings}), seed)


def unlisted(game):
    return LargeGame(game.host, game.survey._replace(states=()), 500)


@pytest.mark.parametrize("seed", range(1, 30))
def test_any_agents_own_walk_finds_the_value_of_a_random_game(seed):
    """With cycles and extra turns. Its corrections then secure that value."""
    maze = Maze(seed, cycles=seed % 4 > 0)
    game, naive = game_of(maze), Naive(maze)
    value = naive.values()[0]
    for kinds in (1, 2, 100):  # of rating, so from all ties to none
        table = np.random.default_rng(seed).integers(kinds, size=(40, game.actions)).astype(float)
        agent = RatedAgent("it", game, lambda boards, table=table: table[numbers_of(boards)])
        found, aided = refute(agent, Effort()), corrected(agent, by_itself=True)
        assert found.value == value
        for seat, need in CLAIMS[value].items():
            holds = [
                naive.always_wins(one.moves, seat)
                if need
                else not naive.shortest_loss(one.moves, seat)
                for one in (agent, aided)
            ]
            assert holds == [not found.walks[seat].corrections, True]
            assert found.walks[seat].may_draw == (SIDES[seat] * value == 0)


@pytest.mark.parametrize("seed", [5, 152, 222, 260])
def test_a_wide_game_with_cycles_gets_no_false_proof(seed):
    maze = Maze(seed)
    maze.turns = ["XO"[at % 2] for at in range(len(maze.turns))] if seed == 5 else maze.turns
    listed, naive = game_of(maze), Naive(maze)
    game = LargeGame(listed.host, listed.survey._replace(states=(), most_moves=32), 500)
    agent = RatedAgent("it", game, lambda boards: np.tile(np.arange(128.0), (len(boards), 1)))
    aided, value = corrected(agent, by_itself=True), naive.values()[0]
    for seat, need in CLAIMS[value].items():
        assert naive.shortest_loss(aided.moves, seat) is None
        assert naive.always_wins(aided.moves, seat) == bool(need)


def test_a_fatal_missed_win_is_a_correction():
    perfect = noughts.load("perfect")

    def ratings(boards):
        rated = perfect.rate(boards) + (perfect.game.look_ahead(boards, 1) >= 1)
        rated[(boards == perfect.game.read("XX.OO....")).all(axis=1), 8] = 9
        return rated

    agent = RatedAgent("it", perfect.game, ratings)
    aided = corrected(agent)
    assert (aided.own_corrections["X"].corrections, aided.moves("XX.OO....")) == (1, [3])


@pytest.mark.parametrize("board", ["3x3x3", "3x3x3+misere", "3x4x3+gravity"])
def test_it_refutes_just_the_moves_that_the_referee_corrects(board):
    run, referee = start(board, "td"), Referee(**Board.model_validate(board).model_dump())
    run.advance_to(300)
    agent, found = run.agent("td"), refute(agent_of(run.model), Effort())
    assert found.value == referee.value(referee.empty, "X")
    for seat, walk in found.walks.items():
        expected = referee.corrected(
            lambda text: agent.rate(run.game.read(text)[None])[0], seat, False
        )
        assert walk.corrections == expected[1] > 0
        assert {*map(tuple, walk.mistakes())} <= {*map(tuple, found.counter_examples)}


@pytest.mark.parametrize(
    ("board", "method", "settings", "value"),
    [
        ("3x3x3", "q-learning", {}, 0),
        ("3x4x3+gravity", "td", {}, 1),
        ("3x3x3", "alphazero", {}, 0),
        ("3x3x3", OWN_LEARNER, {}, 0),
        ("Morris", "q-learning", {"discount": 0.95}, 1),
        ("DotsAndBoxes", "q-learning", {}, 1),
        pytest.param("5x5x4+gravity", "n-tuple", {}, 0, marks=compiled),
        pytest.param("4x4x4+gravity+misere", "n-tuple", {}, -1, marks=compiled),
    ],
    ids=lambda given: str(given).rpartition("/")[2],
)
def test_it_trains_until_proved_and_reaches_no_solver(
    without_solver, board, method, settings, value
):
    run = start(board, method, **UNTIL_PROVED, **settings)
    run.advance_to(3_000_000)
    assert (run.played < run.episodes, run.proved_value) == (True, value)
    with pytest.raises(AssertionError, match="a solver"):  # so the guard can fail
        start(board, method, starts="mistakes", starts_every=1).advance_to(2)
    without_solver.undo()
    assert noughts.verify(run.agent("it")).secures_value


def test_in_a_game_too_large_to_list_a_run_resumes_with_other_numbers_for_positions(tmp_path):
    settings = {"deterministic_rate": True, "starts_every": 50, **UNTIL_PROVED}
    run = start(unlisted(loaded("Notakto")), OWN_LEARNER, **settings)
    run.advance_to(75)
    save_checkpoint(run, tmp_path / "c.npz")
    other = unlisted(game_of(type(run.game.local.game)()))
    other.digest = run.game.digest
    other.positions_of([9, 8])
    resumed = load_checkpoint(tmp_path / "c.npz", other, run.learner)
    for one in (run, resumed):
        one.advance_to(100_000)
    assert run.played == resumed.played < 100_000
    assert run.proved_value == resumed.proved_value == 1


@compiled
def test_a_run_that_freezes_before_its_first_walk_is_its_control_until_then():
    shared = {"tuples": 16, "freeze_after": 500}
    late = {"starts": "refuted", "starts_every": 1000, "starts_after": 1500}
    runs = [start("5x5x4+gravity", "n-tuple", **shared, **more) for more in ({}, late)]
    for games, is_same in ((2000, True), (3000, False)):
        for run in runs:
            run.advance_to(games)
        tables = [run.model.state()["table.total"] for run in runs]
        assert (np.array_equal(*tables), len(tables[0]) > 0) == (is_same, True)


@compiled
def test_a_walk_is_the_same_on_any_number_of_cores(monkeypatch):
    run, found = start("5x6x4+gravity", "n-tuple", tuples=16), []
    run.advance_to(20_000)
    for cores in (1, 2, 7):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: range(cores))
        walk = Walk(agent_of(run.model), "X", 0, Effort(compiled_questions=300_000), backs_up=True)
        walk.run(Patience(-0.5))
        found.append((walk.asked, walk.counter_examples(walk.strategy()).tolist()))
    assert found[0] == found[1] == found[2]
    assert len(found[0][1]) > 1000


@compiled
def test_a_proof_in_three_dimensions_needs_no_solver_and_passes_the_checker(
    without_solver, tmp_path
):
    run = start("2x4x4x3", "n-tuple", lookahead=0)
    agent = corrected(agent_of(run.model, "it"), by_itself=True)
    without_solver.undo()
    assert agent.own_corrections["X"].corrections > 0
    write_certificate(tmp_path / "c", agent, noughts.verify(agent, seat="X"))
    assert "claim X wins symmetric" in (tmp_path / "c").read_text()
    assert "X wins against every defence" in checker.check(str(tmp_path / "c"))[0]
