"""Every game keeps the contract of `Game`, and every learner either learns it or says why not."""

from itertools import product

import numpy as np
import pytest

import noughts
from noughts.agents.catalog import PLAYERS, why_not
from noughts.core.graph import graph_of
from noughts.games.catalog import game_of
from noughts.games.positions import sample_positions
from noughts.learning.catalog import make_learner, methods
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.training import Training
from noughts.randomness import stream
from noughts.support.arrays import unpacked

from helpers import ROOT, needs
from own_games import loaded

BOARDS = ["3x3x3", "3x4x3+gravity", "2x2x3x3", "qubic"]
OWN = ["Notakto", "Hex", "DotsAndBoxes", "Morris", "Ultimate", "openspiel:nim(pile_sizes=1;2;4)"]
GAMES = [
    name
    if name in ("3x3x3", "DotsAndBoxes", "Morris")
    else pytest.param(name, marks=pytest.mark.slow)
    for name in [*BOARDS, *OWN, "Disappearing"]
]
OWN_LEARNER = f"{ROOT}/examples/q_table.py:QTable"
QUICK = ["monte-carlo", "q-learning", "td", "bounds"]
LEARNERS = [
    method if method in QUICK else pytest.param(method, marks=pytest.mark.slow)
    for method in [*methods(), OWN_LEARNER]
]

NO_LINES, NO_LIST = "marks in a line", "too many to list|needs every position"
TABLES, NETWORKS = ["monte-carlo", "q-learning", "td", "bounds"], ["alphazero", "dqn"]
REFUSALS = {
    **{(game, "n-tuple"): NO_LINES for game in [*OWN, "Disappearing"]},
    **{(game, method): NO_LIST for game in ("qubic", "Ultimate") for method in TABLES},
    **{("Ultimate", method): NO_LIST for method in NETWORKS},
    **{(game, method): "`features" for game in ("Notakto", "Disappearing") for method in NETWORKS},
    **{(game, "bounds"): "for ever" for game in ("Morris", "Disappearing")},
}


def game_named(name):
    if name.startswith("openspiel"):
        needs("pyspiel")
    return loaded(name) if name[0].isupper() else game_of(name)


@pytest.mark.parametrize("name", GAMES)
def test_the_rules_agree_with_each_other(name):
    game, rng = game_named(name), np.random.default_rng(0)
    for _ in range(5):
        line, board = [], game.start()
        while (legal := game.legal(board)).any() and len(line) < 90:
            keys = game.keys(board)
            assert np.array_equal(game.boards(keys), board)
            assert np.array_equal(game.read(game.text(board[0])), board[0])
            turn, result, actions = game.facts(keys, len(line))
            assert (turn, result) == (game.turns(board), 0)
            assert np.array_equal(unpacked(actions, game.actions), legal)
            links, following = game.advance(keys, len(line), actions)
            children = game.after(board.repeat(legal.sum(), axis=0), np.flatnonzero(legal))
            assert np.array_equal(game.boards(following)[links.child], children)
            if game.has_graph:
                graph = graph_of(game)
                moves = graph.moves_of(graph.locate(board))
                assert np.array_equal(graph.boards(graph.child[moves]), children)
            line.append(int(rng.choice(np.flatnonzero(legal))) + 1)
            board = game.after(board, np.array(line[-1:]) - 1)
        assert np.array_equal(game.positions_of(line)[-1:], board)
        assert game.numbered(game.named(line)) == line


@pytest.mark.parametrize("method", LEARNERS, ids=lambda method: method.rpartition("/")[2])
@pytest.mark.parametrize("name", GAMES)
def test_a_learner_trains_resumes_and_is_judged_or_says_why_not(name, method, tmp_path):
    game, learner = game_named(name), make_learner({"method": method})
    if why := REFUSALS.get((name, method)):
        with pytest.raises(noughts.InputError, match=why):
            Training(game, learner, 1)
        return
    whole, paused = Training(game, learner, 1), Training(game, learner, 1)
    boards = sample_positions(game, np.zeros(20), stream(0))
    whole.advance_to(40)
    paused.advance_to(23)
    save_checkpoint(paused, tmp_path / "c.npz")
    resumed = load_checkpoint(tmp_path / "c.npz", game, paused.learner)
    resumed.advance_to(40)
    np.testing.assert_equal(dict(resumed.state()), dict(whole.state()))
    agent = whole.agent("it")
    assert agent.answer(boards).sum(axis=1, where=game.legal(boards)) == pytest.approx(1)
    if game.has_graph:
        assert noughts.verify(agent).positions_known > 0


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *product(["Hex", "DotsAndBoxes"], ["q-learning", "td", "bounds-plain"]),
        ("Hex", "published"),
        ("Morris", "q-learning"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in [
                *product(["DotsAndBoxes"], ["published", "alphazero"]),
                *product(["Morris"], ["published", "dqn", OWN_LEARNER]),
            ]
        ),
    ],
    ids=lambda word: word.rpartition("/")[2],
)
def test_repair_brings_a_learner_to_the_games_value(name, method):
    """With extra turns and cycles too, which a learner that goes by parity could never learn."""
    settings = {} if "bounds" in method else {"starts": "mistakes", "until_proved": True}
    if method in ("q-learning", "dqn"):
        settings["discount"] = 0.95  # or it has no reason to get on with a win
    agent = noughts.train(method, board=loaded(name), episodes=3_000_000, **settings)
    assert noughts.verify(agent).secures_value


@pytest.mark.parametrize("player", [*PLAYERS, "hunter:random", "search:2"])
@pytest.mark.parametrize("name", ["Notakto", "DotsAndBoxes", "Morris"])
def test_a_player_plays_or_says_why_not(name, player):
    game = loaded(name)
    if why := why_not(player, game):
        with pytest.raises(noughts.InputError, match="Choose another player"):
            noughts.load(player, board=game)
        assert player.partition(":")[0] in why
    else:
        assert sum(noughts.odds(player, board=game)["both"]) == pytest.approx(1)


@pytest.mark.parametrize("name", ["Hex", "Morris"])
def test_symmetric_positions_share_what_is_learned(name):
    game = loaded(name)
    agent = noughts.train("td", board=game, episodes=300, symmetry=True)
    graph, images = agent.graph, game.canonical_positions(agent.graph)
    rated = (agent.ratings != 0) & graph.playable[graph.child]  # no final position has an image
    known = graph.any_move(rated)
    assert np.array_equal(known, known[images])
    assert (known & (images != np.arange(len(images)))).any()
    with pytest.raises(noughts.InputError, match="canonical"):
        noughts.train("td", board=loaded("Notakto"), episodes=1, symmetry=True)


def test_a_checkpoint_needs_the_rules_that_it_was_trained_on(tmp_path):
    save_checkpoint(Training(loaded("Hex"), make_learner({"method": "td"}), 1), tmp_path / "c.npz")
    for board, words in ((None, "never runs code"), (loaded("Morris"), "rules of .* differ")):
        with pytest.raises(noughts.InputError, match=words):
            noughts.load(tmp_path / "c.npz", board=board)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Notakto", "DotsAndBoxes", "Morris", "2x2x3x3"])
def test_the_environments_pass_their_librarys_checks_and_pay_the_exact_odds(name):
    needs("pettingzoo")
    from gymnasium.utils.env_checker import check_env
    from pettingzoo.test import api_test

    game, rng, rewards = game_named(name), np.random.default_rng(0), []
    check_env(noughts.env(game), skip_render_check=True)
    api_test(noughts.pettingzoo_env(game), num_cycles=30)
    env = noughts.env(game, seat="O")
    for seed in range(400):
        (seen, _), is_over = env.reset(seed=seed), False
        while not is_over:
            seen, reward, is_over, _, _ = env.step(rng.choice(np.flatnonzero(seen["action_mask"])))
        rewards.append(reward)
    win, _, loss = noughts.odds("random", board=game)["O"]
    assert np.mean(rewards) == pytest.approx(win - loss, abs=0.18)


@pytest.mark.slow
def test_a_game_too_large_to_list_gets_a_real_loss_and_no_guessed_value():
    game = loaded("Ultimate")
    assert not game.has_graph
    verdict = noughts.verify("random", board=game, seat="O", budget=120)
    position = (rules := game.local.game).start()
    for move in verdict.seats["O"].losing_line:
        assert move in rules.moves(position)
        position = rules.play(position, move)
    assert rules.winner(position) == "X"
    assert noughts.solve(board=game, nodes=1000).value is None
