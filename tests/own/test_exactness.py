"""Values, proofs and odds on users' games, against published figures and a naive referee."""

import random

import numpy as np
import pytest

import noughts
from noughts import checker
from noughts.agents.agent import rated_agent
from noughts.agents.corrected import corrected
from noughts.core.graph import graph_of
from noughts.core.minimax import move_values
from noughts.core.odds import game_odds, uniform_policy
from noughts.games.catalog import game_of
from noughts.games.own.game import LargeGame
from noughts.judging.certificate import write_certificate
from noughts.judging.judge import Budget, within_budget

from own_games import FOLDER, OTHER, SIDES, Maze, Naive, example, loaded, path_of

EDGES = ["ab", "ad", "bc", "cf", "dg", "fi", "gh", "hi"]
# From an independent program: the positions, that X wins or in how many plies, the winning
# openings, and the odds at random.
EXPECTED = {
    "Notakto": (450, True, [5], (0.484127, 0, 0.515873)),
    "Wild": (18_753, 7, [("O", 5), ("X", 5)], (0.491815, 0.0625, 0.445685)),
    "Hex": (5514, 5, [3, 4, 5, 6, 7], (0.666667, 0, 0.333333)),
    "DotsAndBoxes": (5349, True, EDGES, (0.420491, 0.158865, 0.420645)),
    "Morris": (5390, 9, ["5"], (0.520859, 0, 0.479141)),
    "Disappearing": (128_170, 13, [2, 4, 6, 8], (0.527081, 0, 0.472919)),
    "LiftedFirst": (128_170, None, None, (0.520753, 0, 0.479247)),
}


def longest_game(graph, policy):
    """The plies that X's policy needs against the most stubborn defence."""
    at, plies = np.array([0]), -1
    while len(at):
        moves = graph.moves_of(at)
        at = np.unique(
            graph.child[moves[(graph.turn[graph.parent(moves)] < 0) | (policy[moves] > 0)]]
        )
        plies += 1
        assert plies < 100
    return plies


@pytest.mark.parametrize("name", EXPECTED)
def test_the_games_that_are_not_marks_in_a_line(name):
    positions, plies, openings, odds = EXPECTED[name]
    game = loaded(name)
    graph, solution = graph_of(game), noughts.solve(board=game)
    assert (len(graph.code), solution.value) == (positions, 1 if plies else 0)
    assert noughts.odds("random", board=game)["X"] == pytest.approx(odds, abs=5e-7)
    verdict = noughts.verify("perfect", board=game)
    assert verdict.perfect
    assert verdict.secures_value
    assert bool(verdict) == (plies is None)
    if plies:
        assert solution.best == openings
    if plies and graph.has_cycles:
        assert longest_game(graph, noughts.load("perfect", board=game).policy) == plies


@pytest.mark.parametrize("name", ["Wild", "Hex", "Morris", "Disappearing"])
def test_a_search_finds_the_win_at_its_length_and_no_sooner(name):
    game, plies = loaded(name), EXPECTED[name][1]
    short, enough = (np.nanmax(game.look_ahead(game.start(), n)) for n in (plies - 1, plies))
    assert (short, enough) == (0, 1)


@pytest.mark.parametrize("name", ["Morris", "Disappearing"])
def test_keeping_the_value_never_loses_and_may_never_win(name):
    graph = graph_of(loaded(name))
    verdict = noughts.verify(rated_agent("keeper", graph, move_values(graph).astype(float)))
    found = verdict.seats["X"]
    assert (found.unbeatable, found.secures_value, verdict.perfect) == (True, False, False)
    assert (found.blunders, found.missed_wins > 0) == (0, True)


def test_the_odds_are_exact_where_games_last_for_millions_of_plies():
    graph = graph_of(loaded("LiftedFirst"))
    perfect = noughts.load("perfect", board=graph.game).policy
    slipping = perfect + 1e-5 * (uniform_policy(graph) - perfect)
    assert game_odds(graph, slipping, perfect) == pytest.approx((0, 0, 1), abs=1e-8)


def test_x_wins_on_the_cube():
    solution = noughts.solve(board="3x3x3x3")
    assert solution.value == 1
    assert 14 in solution.best


def maze_agent(naive, seed):
    """It mostly keeps the value, so that all kinds of verdict arise."""
    rng, values, chosen = random.Random(seed), naive.values(), {}
    for at, doors in naive.after.items():
        keeping = [door for door in sorted(doors) if values[doors[door]] == values[at]]
        pool = keeping if rng.random() < 0.85 else sorted(doors)
        chosen[at] = pool and sorted({*rng.choices(pool, k=2)})
    return chosen.get


def as_table(game, naive, agent):
    graph, ratings = graph_of(game), []
    for board in graph.boards(np.arange(len(graph.code))):
        at = game.local.at(game.routes(board[None])[0])
        ratings += [door in agent(at) for door in sorted(naive.after[at])]
    return rated_agent("agent", graph, np.array(ratings, float))


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.slow) for n in range(12, 40))]
)
def test_every_result_is_the_referees_on_a_random_game(seed, tmp_path):
    maze = Maze(seed, cycles=seed % 4 > 0)
    game, naive = game_of(maze), Naive(maze)
    values, unfinished = naive.values(), [at for at in naive.after if naive.after[at]]
    solved = noughts.solve(unfinished, board=game)
    assert [one.value for one in solved] == [values[at] * SIDES[maze.turn(at)] for at in unfinished]

    # The search that serves games too large to list must never contradict the listing.
    large = LargeGame(game.host, game.survey._replace(states=()), 500)
    ahead = (one.look_ahead(one.start(), 4)[0, : len(naive.after[0])] for one in (game, large))
    assert np.array_equal(*ahead)
    assert noughts.solve(board=large, nodes=20_000).value in (values[0], None)

    agent = maze_agent(naive, seed)
    table = as_table(game, naive, agent)
    verdict, walked = noughts.verify(table), within_budget(table, Budget(600, 100))
    perfect = noughts.load("perfect", board=game)
    for seat, found in verdict.seats.items():
        plies, value = naive.shortest_loss(agent, seat), SIDES[seat] * values[0]
        worst = -1 if plies is not None else int(naive.always_wins(agent, seat))
        for one in (found, walked.seats[seat]):
            assert (one.unbeatable, one.secures_value) == (worst >= 0, worst >= value)
        assert found.odds["random"][::2] == pytest.approx(naive.odds(agent, seat), abs=1e-7)
        assert found.suboptimal or found.secures_value
        assert naive.always_wins(perfect.moves, seat) == (value == 1)
        if plies is not None:
            at = 0
            for door in found.losing_line:
                assert door in (agent(at) if maze.turn(at) == seat else maze.moves(at))
                at = maze.play(at, door)
            assert (len(found.losing_line), maze.winner(at)) == (plies, OTHER[seat])

    (tmp_path / "maze.py").write_text(
        f"import own_games\nmaze = own_games.Maze({seed}, {seed % 4 > 0})"
    )
    if seats := write_certificate(tmp_path / "c", table, verdict):
        said = checker.check(str(tmp_path / "c"), f"{tmp_path}/maze.py:maze")
        assert ["wins" in one for one in said] == [naive.always_wins(agent, s) for s in seats]


@pytest.mark.parametrize("seed", range(1, 40, 2))
def test_corrections_make_any_agent_secure_the_value(seed):
    maze = Maze(seed)
    game = game_of(maze)
    assert noughts.verify(corrected(noughts.load("random", board=game))).secures_value


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path, agent = (
        tmp_path_factory.mktemp("own") / "c",
        noughts.load("perfect", board=loaded("Morris")),
    )
    write_certificate(path, agent, noughts.verify(agent))
    return path


def test_the_checker_needs_the_game_that_a_certificate_was_written_for(certificate, tmp_path):
    name, changed = path_of("Morris"), tmp_path / "morris.py"
    assert "X wins against every defence" in checker.check(str(certificate), name)[0]
    with pytest.raises(checker.RejectedError, match="Name that with --game"):
        checker.check(str(certificate))
    source = (FOLDER / "morris.py").read_text("utf-8")
    changed.write_text(source.replace(", (2, 4, 6)]", "]"))
    with pytest.raises(checker.RejectedError, match="other rules"):
        checker.check(str(certificate), f"{changed}:Morris")


def test_the_checker_rejects_a_win_that_can_be_put_off_for_ever(tmp_path):
    graph, path = graph_of(loaded("Morris")), tmp_path / "c"
    keeper = rated_agent("keeper", graph, move_values(graph).astype(float))
    write_certificate(path, keeper, noughts.verify(keeper))
    assert "X never loses" in checker.check(str(path), path_of("Morris"))[0]
    path.write_text(path.read_text().replace("never-loses", "wins"))
    with pytest.raises(checker.RejectedError, match="for ever"):
        checker.check(str(path), path_of("Morris"))


@pytest.mark.slow
def test_the_checker_misses_no_entry_that_is_dropped(certificate, tmp_path):
    lines = certificate.read_text().splitlines()
    for line in [line for line in lines if line.startswith("[")][::40]:
        (tmp_path / "c").write_text("\n".join(other for other in lines if other != line))
        with pytest.raises(checker.RejectedError, match="missing"):
            checker.check(str(tmp_path / "c"), path_of("Morris"))


@pytest.mark.slow
def test_a_certificate_in_three_dimensions(tmp_path):
    agent = noughts.load("perfect", board="2x2x3x3")
    write_certificate(tmp_path / "c", agent, verdict := noughts.verify(agent))
    assert (tmp_path / "c").read_text().startswith("noughts certificate 2")
    assert len(checker.check(str(tmp_path / "c"))) == sum(
        s.unbeatable for s in verdict.seats.values()
    )


def test_the_api_takes_and_gives_the_games_own_positions_and_moves():
    wild = loaded("Wild")
    assert ("X", 3) in noughts.load("perfect", board=wild).moves("XX.......")
    line = noughts.verify("random", board=wild).seats["O"].losing_line
    assert line == [("O", 1), ("O", 2), ("O", 3)]
    larger = noughts.solve(board=example("DotsAndBoxes")(1, 3))
    assert larger.value == Naive(example("DotsAndBoxes")(1, 3)).values()[frozenset(), 0, "X"]
