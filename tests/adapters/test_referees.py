"""Against the real OpenSpiel and PettingZoo, which also referee our odds and best responses."""

import os
import re
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

import noughts
from noughts import InputError
from noughts.agents.export import csv_rows
from noughts.core.odds import greedy, hunter, odds_by_seat

from helpers import ROOT, position


def library(name):
    if os.environ.get("NOUGHTS_NO_SKIPS"):
        return import_module(name)
    return pytest.importorskip(name, reason=f"needs {name}: uv sync --group referees")


@pytest.fixture(scope="module")
def spiel():
    return library("pyspiel")


@pytest.fixture(scope="module")
def game(spiel):
    return spiel.load_game("tic_tac_toe")


@pytest.fixture(scope="module")
def histories(graph):
    """OpenSpiel's key for every unfinished game, with its position."""
    found, square, child = [("", 0)], graph.action.tolist(), graph.child.tolist()
    moves = [graph.moves(position) for position in range(len(graph.code))]
    for key, at in found:
        after = [m for m in moves[at] if moves[child[m]]]
        found += [(f"{key}, {square[m]}" if key else str(square[m]), child[m]) for m in after]
    return found


def by_history(name, histories):
    agent = noughts.load(name)
    graph = agent.graph
    pairs = list(zip(graph.action.tolist(), agent.policy.tolist(), strict=True))
    return {key: pairs[graph.first[at] : graph.first[at + 1]] for key, at in histories}


def returns(spiel, game, policies):
    return spiel.expected_returns(game.new_initial_state(), policies, -1, True, 0.0)


def test_a_tabular_policy_and_its_odds(spiel, game, histories):
    policy = spiel.TabularPolicy(by_history("cpu2", histories))
    ours, uniform = noughts.verify(policy), spiel.UniformRandomPolicy(game)
    assert len(ours.notes) == 1
    for side, (seat, found) in enumerate(noughts.verify("cpu2").seats.items()):
        assert ours.seats[seat].losing_line == found.losing_line
        assert ours.seats[seat].suboptimal == found.suboptimal
        odds = ours.seats[seat].odds["random"]
        refereed = returns(spiel, game, [uniform, policy] if side else [policy, uniform])
        assert odds.win - odds.loss == pytest.approx(refereed[side], abs=1e-9)


@pytest.mark.parametrize(("name", "seat"), [("heuristic", "O"), ("cpu2", "X")])
@pytest.mark.slow
def test_best_responses(spiel, game, graph, histories, name, seat):
    """OpenSpiel maximises wins less losses, so the hunter is told to do the same."""
    prey = noughts.load(name).policy
    best = spiel.TabularBestResponse(game, "XO".index(seat), by_history(name, histories))
    response = greedy(graph, hunter(graph, prey, safe=False, loss_worth=-1.0))
    ours = odds_by_seat(graph, response, prey)[seat]
    assert ours.win - ours.loss == pytest.approx(best.value(""), abs=1e-9)


@pytest.mark.slow
def test_openspiels_best_response_is_our_hunter(spiel, game, histories):
    """As X against random the best response never loses, so the two aims coincide."""
    best = spiel.TabularBestResponse(game, 0, by_history("random", histories))
    ours = noughts.odds("hunter:random")["X"]
    assert ours.win == pytest.approx(best.value(""), abs=1e-9)
    assert noughts.odds(best.get_best_response_policy(), seat="X")["X"] == pytest.approx(ours)


def test_histories_that_disagree(spiel, game):
    """It leans to the lowest or the highest free square, by the last move."""

    def leaning(state):
        legal, history = state.legal_actions(), state.history()
        chances = (0.9, 0.1) if history and history[-1] % 2 else (0.2, 0.8)
        return {legal[0]: chances[0], legal[-1]: chances[1]} if legal[1:] else {legal[0]: 1}

    def expected(state):
        if state.is_terminal():
            return state.returns()[0]
        legal = state.legal_actions()
        uniform = dict.fromkeys(legal, 1 / len(legal))
        chances = uniform if state.current_player() else leaning(state)
        return sum(chance * expected(state.child(action)) for action, chance in chances.items())

    agent = noughts.load(SimpleNamespace(action_probabilities=leaning), seat="X")
    odds = noughts.odds(agent)["X"]
    assert "depends on the order" in agent.notes[-1]
    assert odds.win - odds.loss == pytest.approx(expected(game.new_initial_state()))
    with pytest.raises(InputError, match="more often"):
        list(csv_rows(agent))


def test_a_table_by_history_needs_no_library(histories):
    table = by_history("cpu1", histories)
    assert noughts.odds(table)["both"] == pytest.approx(noughts.odds("cpu1")["both"])
    with pytest.raises(InputError, match="add up to 1"):
        noughts.load(table | {"": [(4, 0.5)]})


def test_a_table_by_history_for_o_alone(histories):
    table = by_history("cpu1", histories)
    as_o = {key: moves for key, moves in table.items() if key and key.count(",") % 2 == 0}
    assert noughts.odds(as_o) == {"O": pytest.approx(noughts.odds("cpu1")["O"])}


def documented(marker):
    text = (ROOT / "docs/reference/agents.md").read_text("utf-8")
    (block,) = (b for b in re.findall(r"```python\n(.*?)```", text, re.S) if marker in b)
    return block


def test_the_documented_openspiel_example(spiel):
    names = {}
    exec(documented("pyspiel"), names)
    assert not names["verdict"].unbeatable


def test_the_documented_pettingzoo_example():
    names = {}
    exec(documented("action_mask"), names)
    assert noughts.load(names["act"]).moves("XO.......") == [3]


def test_a_function_for_pettingzoo_loses_there_by_the_line_that_we_find(graph):
    env, model = library("pettingzoo.classic.tictactoe_v3").env(), noughts.load("cpu2")

    def act(observation):
        mine, theirs = observation["observation"].reshape(9, 2).T
        assert np.array_equal(observation["action_mask"], 1 - mine - theirs)
        x, o = (mine, theirs) if mine.sum() == theirs.sum() else (theirs, mine)
        return model.moves("".join(".XO"[cell] for cell in x + 2 * o))[-1] - 1

    agent = noughts.load(act)
    for seat, found in noughts.verify(agent).seats.items():
        env.reset()
        board = ["."] * 9
        for ply, square in enumerate(found.losing_line):
            if "XO"[ply % 2] == seat:
                assert agent.known[position(graph, "".join(board))]
                assert act(env.last()[0]) == square - 1
            env.step(square - 1)
            board[square - 1] = "XO"[ply % 2]
        assert env.rewards[env.possible_agents["XO".index(seat)]] == -1


def first_action(game):
    return SimpleNamespace(game=game, action_probabilities=lambda s: {s.legal_actions()[0]: 1.0})


@pytest.mark.parametrize(
    ("name", "board"),
    [
        ("connect_four(rows=3,columns=4,x_in_row=3)", "3x4x3+gravity"),
        ("mnk(m=4,n=2,k=3)", "2x4x3"),
        ("misere(game=tic_tac_toe())", "3x3x3+misere"),
    ],
)
def test_a_policy_is_judged_on_its_own_game(spiel, name, board):
    policy = first_action(spiel.load_game(name))
    with pytest.raises(InputError, match=re.escape(f"--board {board}")):
        noughts.load(policy)
    found, state = (
        noughts.verify(policy, board=board, seat="O").seats["O"],
        policy.game.new_initial_state(),
    )
    for ply, move in enumerate(found.losing_columns or found.losing_line):
        assert ply % 2 == 0 or move - 1 == state.legal_actions()[0]
        state.apply_action(move - 1)
    assert state.returns()[1] == -1


@pytest.mark.slow
def test_a_policy_for_connect_four_is_beaten(spiel, monkeypatch):
    # Only a quick agent's loss is shortened, and a busy machine makes any agent look slow.
    monkeypatch.setattr("noughts.judging.prover.SLOW_SECONDS", np.inf)
    verdict = noughts.verify(first_action(spiel.load_game("connect_four")), board="connect4")
    assert verdict.seats["O"].losing_columns == [1, 1, 2, 1, 3, 1, 4]


def test_a_policy_for_another_game_is_refused(spiel):
    with pytest.raises(InputError, match="a policy for hex"):
        noughts.load(first_action(spiel.load_game("hex(board_size=3)")))
