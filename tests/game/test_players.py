from itertools import product

import numpy as np
import pytest

from noughts.agents import blind
from noughts.agents.catalog import PLAYERS, player
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.core.odds import game_odds, greedy, hunter, odds_by_seat
from noughts.core.proof import prove
from noughts.games.lines.board import Board
from noughts.support.errors import InputError
from noughts.support.sources import imported_by

import referee

# From an independent program in rational arithmetic: X wins, O wins. The row plays X.
ODDS = """
random     .584921 .288095  .060935 .699735  0 .777484  0 .903704  .137434 .530467  .040608 .928571
heuristic  .895547 .013095  .311376 .173810  0 .165079  0 .069841  .393408 .094246  .391270 .260317
perfect    .967811 0        .774614 0        0 0        0 0        .766931 0        .697090 0
cpu1       .986979 0        .5      0        0 0        0 0        .5      0        .75     0
cpu2       .933787 .016204  .137731 .281250  0 .203704  0 .009259  .171875 .142940  .329861 .245370
blind      .994792 .001736  .875    .083333  0 .666667  0 .666667  .875    0        0       .666667
"""
ROWS = {name: list(map(float, rest)) for name, *rest in map(str.split, ODDS.strip().splitlines())}


@pytest.mark.parametrize("x", ROWS)
def test_the_exact_odds_of_every_pairing(graph, x):
    found = [game_odds(graph, player(x, graph).policy, player(o, graph).policy) for o in ROWS]
    assert [p for odds in found for p in (odds.win, odds.loss)] == pytest.approx(ROWS[x], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "suboptimal", "shortest_loss"),
    [
        ("random", [1732, 1459], [6, 5]),
        ("heuristic", [260, 207], [8, 7]),
        ("perfect", [0, 0], [0, 0]),
        ("cpu1", [0, 0], [0, 0]),
        ("cpu2", [332, 591], [8, 7]),
        ("blind", [8, 160], [8, 7]),
        ("blind-draws", [0, 0], [0, 0]),
        *((f"hunter:{name}", [0, 0], [0, 0]) for name in [*PLAYERS, "hunter:cpu2"]),
    ],
)
def test_the_proof_of_each_player(graph, name, suboptimal, shortest_loss):
    proofs = [prove(graph, minimax(graph), player(name, graph).policy, seat) for seat in "XO"]
    assert [proof.suboptimal for proof in proofs] == suboptimal
    assert [len(proof.losing_line or []) for proof in proofs] == shortest_loss


@pytest.mark.parametrize(
    ("prey", "as_x", "as_o", "both", "reckless"),
    [
        ("random", 191 / 192, 866 / 945, 0.955597, 0.966708),
        ("heuristic", 89 / 96, 82 / 315, 0.593700, 0.696875),
        ("cpu2", 59 / 64, 31 / 108, 0.604456, 0.770833),
    ],
)
def test_the_ceilings(graph, prey, as_x, as_o, both, reckless):
    policy = player(prey, graph).policy
    safe = odds_by_seat(graph, player(f"hunter:{prey}", graph).policy, policy)
    risky = odds_by_seat(graph, greedy(graph, hunter(graph, policy, safe=False)), policy)
    assert [odds.win for odds in safe.values()] == pytest.approx([as_x, as_o, both], abs=1e-6)
    assert risky["both"].win == pytest.approx(reckless, abs=1e-6)


def test_cpu1_opens_in_the_centre_or_else_on_9(graph):
    cpu1 = player("cpu1", graph)
    assert [cpu1.moves(b) for b in (".........", "X........", "....X....")] == [[5], [5], [9]]


def test_cpu2_blocks_even_when_it_could_win(graph):
    board = "XX." "OO." "..."  # fmt: skip
    assert player("cpu2", graph).moves(board) == [6]
    assert player("heuristic", graph).moves(board) == [3]


@pytest.mark.parametrize(
    ("name", "corner", "edge", "centre"),
    [("blind", 191 / 192, 379 / 384, 95 / 96), ("blind-draws", 383 / 384, 763 / 768, 191 / 192)],
)
def test_the_planners_opening_values(graph, name, corner, edge, centre):
    agent = player(name, graph)
    expected = [corner, edge, corner, edge, centre, edge, corner, edge, corner]
    assert agent.ratings[:9] == pytest.approx(expected, abs=1e-12)
    assert agent.moves(".........") == [1, 3, 7, 9]


def test_the_planner_lets_a_draw_slip_until_it_counts_draws(graph):
    board = "XOX" "OOX" ".X."  # fmt: skip
    assert [referee.value(referee.after(board, square - 1), "O") for square in (7, 9)] == [-1, 0]
    assert player("blind", graph).moves(board) == [7, 9]
    assert player("blind-draws", graph).moves(board) == [9]


def nim(heaps, last_move_wins=True):
    """Nim as opaque actions, and what each action really does."""
    states = sorted(product(*(range(size + 1) for size in heaps)), key=sum, reverse=True)
    first, actions = [0], []
    for state in states:
        for heap, size in enumerate(state):
            actions += [(state, (*state[:heap], left, *state[heap + 1 :])) for left in range(size)]
        first.append(len(actions))
    ending = blind.WINS if last_move_wins else blind.LOSES
    outcome = [blind.GOES_ON if any(after) else ending for _, after in actions]
    successor = [states.index(after) for _, after in actions]
    return blind.OpaqueGame(*map(np.array, (first, outcome, successor))), actions


def test_the_planner_finds_the_winning_moves_of_nim():
    """Bouton's theorem: a move wins if and only if it leaves heaps whose XOR is 0."""
    game, actions = nim([3, 4, 5])
    sure_wins = blind.plan(game, 0.0) == 1
    assert sure_wins.tolist() == [a ^ b ^ c == 0 for _, (a, b, c) in actions]


def test_the_planner_finds_the_winning_moves_of_misere_nim():
    game, actions = nim([2, 3, 4], last_move_wins=False)
    wins = [a ^ b ^ c == (max(a, b, c) <= 1) for _, (a, b, c) in actions]
    assert (blind.plan(game, 0.0) == 1).tolist() == wins


def test_the_planner_imports_nothing_about_boards():
    assert not [name for name in imported_by(blind.__name__) if name.startswith("noughts.game")]


def test_an_unknown_player_gets_the_known_ones(graph):
    with pytest.raises(InputError, match=r"Did you mean 'perfect'.*blind-draws, hunter:NAME"):
        player("hunter:perfct", graph)


def test_the_two_bots_exist_only_on_the_standard_board():
    with pytest.raises(InputError, match="cpu2 is defined only on 3×3"):
        player("hunter:cpu2", graph_of(Board(rows=2, columns=3, line=3)))
