import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from noughts.agents.agent import rated_agent
from noughts.agents.catalog import player
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax, move_values
from noughts.core.odds import game_odds, odds_by_seat
from noughts.core.proof import prove
from noughts.games.lines.board import Board
from noughts.judging import matches
from noughts.judging.arena import stat_sheet
from noughts.judging.judge import proof_record
from noughts.randomness import below, stream, uniform

import referee
from helpers import text_of


def random_table(graph, seed, skill):
    """Few distinct values, so that ties abound. With skill, most positions are played well."""
    rng = np.random.default_rng(seed)
    informed = graph.per_move(rng.random(len(graph.code)) < skill)
    ratings = rng.integers(0, 3, len(graph.child)) + 3.0 * informed * move_values(graph)
    best = {}
    for index in np.flatnonzero(graph.playable):
        by_square = dict(
            zip(graph.action[graph.moves(index)].tolist(), ratings[graph.moves(index)], strict=True)
        )
        top = max(by_square.values())
        best[text_of(graph, index)] = [s for s in by_square if by_square[s] == top]
    return rated_agent("table", graph, ratings).policy, best.get


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.9, 0.99, 0.999, 1]))
def test_the_proof_agrees_with_the_referee(graph, seed, skill):
    policy, agent = random_table(graph, seed, skill)
    for seat in "XO":
        proof = prove(graph, minimax(graph), policy, seat)
        assert (proof.blunders, proof.missed_wins) == referee.faults(agent, seat)
        assert proof.losing_line == referee.losing_line(agent, seat)
        assert proof.unbeatable == proof.secures_value == (proof.losing_line is None)


@settings(max_examples=6)
@given(st.integers(0, 2**32))
def test_the_odds_agree_with_the_referee(graph, seed):
    (policy, agent), (other_policy, other) = (random_table(graph, seed + i, 0.5) for i in (0, 1))
    found = odds_by_seat(graph, policy, other_policy)
    as_x, as_o = referee.odds(agent, other), referee.odds(other, agent)[::-1]
    assert found["X"] == pytest.approx(as_x)
    assert found["O"] == pytest.approx(as_o)
    assert found["both"] == pytest.approx([(x + o) / 2 for x, o in zip(as_x, as_o, strict=True)])


def test_where_x_has_a_forced_win_best_play_secures_the_value_but_can_be_beaten():
    graph = graph_of(Board(rows=3, columns=4, line=3))
    perfect, careless = (
        proof_record(player(name, graph)) for name in ("hunter:random", "heuristic")
    )
    assert (perfect["unbeatable"], perfect["secures_value"], perfect["perfect"]) == (
        False,
        True,
        True,
    )
    assert (perfect["losing_line_x"], perfect["best_play"]) == ("", "X wins")
    assert not careless["secures_value"]


@pytest.mark.parametrize(("x", "o"), [("random", "random"), ("cpu1", "cpu2"), ("cpu2", "blind")])
@pytest.mark.parametrize("seed", [1, 2])
def test_simulated_games_follow_the_exact_odds_by_opening_length_and_result(graph, x, o, seed):
    policies = player(x, graph).policy, player(o, graph).policy
    chances = matches.by_opening(player(x, graph), player(o, graph))
    counts = matches.simulate(graph, *policies, 200_000, stream(seed))
    assert chances.sum(axis=(0, 1)) == pytest.approx(game_odds(graph, *policies))
    assert not counts[chances == 0].any()
    assert chisquare(counts[chances > 0], 200_000 * chances[chances > 0]).pvalue > 0.001


def test_a_match_alternates_seats_and_its_parts_add_up(graph):
    sheet = stat_sheet(player("cpu1", graph), player("cpu2", graph), 1001, seed=5)
    assert [(s["x"], s["games"]) for s in sheet["seatings"]] == [("cpu1", 501), ("cpu2", 500)]
    for seating in sheet["seatings"]:
        for key in ("x_wins", "draws", "o_wins", "p_x", "p_draw", "p_o"):
            for parts in (seating["lengths"], seating["openings"]):
                assert sum(part[key] for part in parts) == pytest.approx(seating[key])


def test_the_generator_is_splitmix64():
    """The first output of the reference implementation, from a state of 0."""
    word = 0xE220A8397B1DCDAF
    assert uniform(np.zeros(1, dtype=np.uint64)) == (word >> 11) / 2**53
    assert below(np.zeros(1, dtype=np.uint64), 1000) == word * 1000 >> 64


def test_streams_differ_by_seed_and_by_name():
    assert len({int(stream(seed, name)[0]) for seed in (1, 2) for name in ("a", "b")}) == 4
