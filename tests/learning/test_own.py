"""Learners that users write. Each case is examples/sarsa.py with an edit."""

import json
import os
import sys

import numpy as np
import pytest

import noughts
from noughts.core.graph import graph_of
from noughts.games.lines.board import Board
from noughts.learning.catalog import make_learner
from noughts.learning.check import _Trial
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.environment import Environment
from noughts.learning.own.learner import from_class, typed
from noughts.learning.training import Training
from noughts.pipeline.config import frozen, load_settings
from noughts.support.errors import InputError
from noughts.support.yaml_files import read_config
from noughts.worker.loader import load_class

import helpers

EXAMPLE = helpers.ROOT / "examples" / "sarsa.py"
SARSA = f"{EXAMPLE}:Sarsa"


@pytest.fixture
def edited(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(*edits):
        text = EXAMPLE.read_text("utf-8")
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "mine.py").write_text(text, "utf-8")
        return tmp_path / "mine.py"

    return write


def test_a_file_a_class_and_a_config_give_one_agent(graph):
    from_config = Training(graph, make_learner({"method": SARSA, "epsilon": "20%"}), 4)
    from_config.advance_to(300)
    for learner in (SARSA, load_class(EXAMPLE, "Sarsa").kind):
        agent = noughts.train(learner, episodes=300, seed=4, epsilon=0.2)
        assert np.array_equal(agent.ratings, from_config.ratings())
    assert not np.array_equal(noughts.train(SARSA, episodes=300, seed=4).ratings, agent.ratings)
    assert make_learner(from_config.learner.model_dump()) == from_config.learner


@pytest.mark.parametrize("board", ["3x3x3+gravity", "3x3x3+gravity+misere"])
def test_the_example_learns_under_other_rules(board):
    agent = noughts.train(SARSA, board=board, episodes=5000, starts="mistakes", starts_every=100)
    assert noughts.verify(agent).secures_value


def test_the_game_is_the_rules(graph):
    game = Environment(graph).for_users
    board = game.start(0)
    for square in (0, 3, 1, 4):
        board = game.play(board, square)
    assert board == (1, 1, 0, -1, -1, 0, 0, 0, 0)
    assert (game.turn(board), game.moves(np.array(board))) == (1, (2, 5, 6, 7, 8))
    won = game.play(list(board), 2)
    assert (game.moves(won), game.result(won), game.result(board)) == ((), 1, 0)
    with pytest.raises(ValueError, match="legal moves"):
        game.play(board, 0)
    with pytest.raises(ValueError, match="no game reaches"):
        game.moves((1,) * 9)
    falling = Environment(graph_of(Board(gravity=True))).for_users
    assert falling.moves(falling.start(0)) == (6, 7, 8)


def test_a_checkpoint_plays_as_data_and_runs_no_code(graph, edited, tmp_path):
    path = edited()
    training = Training(graph, from_class(load_class(path, "Sarsa"), {}), 1)
    training.advance_to(200)
    save_checkpoint(training, tmp_path / "c.npz")
    path.write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")

    loaded = load_checkpoint(tmp_path / "c.npz")
    assert np.array_equal(loaded.ratings(), training.ratings())
    assert np.array_equal(loaded.known(), training.known())
    assert loaded.learner.explanation == training.learner.explanation
    assert "mine.py:Sarsa" in loaded.origin
    with pytest.raises(InputError, match="never runs"):
        loaded.advance_to(201)
    assert not (tmp_path / "sprung").exists()
    path.unlink()
    assert not noughts.verify(str(tmp_path / "c.npz"))


def test_settings_are_checked_with_none_of_the_users_code_run_here(edited, tmp_path):
    edited("import numpy as np", "import os, numpy as np\nos.environ['RAN_HERE'] = '1'")
    (tmp_path / "heir.py").write_text("from mine import Sarsa\nclass Heir(Sarsa): pass")
    method = f"{tmp_path}/heir.py:Heir"
    with pytest.raises(InputError, match=r"'epsilom'\. Did you mean 'epsilon'"):
        make_learner({"method": method, "epsilom": "0.2"})
    with pytest.raises(InputError, match="epsilon: must be a number"):
        make_learner({"method": method, "epsilon": "high"})
    with pytest.raises(InputError, match="no setting `symmetry`"):
        make_learner({"method": method, "symmetry": "true"})
    assert make_learner({"method": method}).source == tmp_path / "heir.py"
    assert "RAN_HERE" not in os.environ


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("128,128", (64, 64), [128, 128]),
        ("64,64", (64, 64), [64, 64]),
        ("(64, 0.5)", [], [64, 0.5]),
        ("32", (64, 64), [32]),
        ("007,1", ("a",), ["007", "1"]),
        *(
            (big, default, 2**60 + 1)
            for big in (2**60 + 1, str(2**60 + 1))
            for default in (0, 0.5, None)
        ),
        ("400,000", 1, 400_000),
        ("0,5", 0.1, 0.5),
        ("2", 0.1, 2.0),
        ("1e-3", None, 0.001),
        ("007", None, "007"),
        ("1 000", None, "1 000"),
    ],
)
def test_a_setting_arrives_as_typed(text, default, value):
    assert repr(typed("it", text, default)) == repr(value)


@pytest.mark.parametrize(
    ("text", "default"), [("128,128", None), ("64,64", 1), ("1,500", 0.5), ("1,000", (64,))]
)
def test_a_setting_that_could_mean_two_things_is_refused(text, default):
    with pytest.raises(InputError, match="could be one number or several"):
        typed("it", text, default)


@pytest.mark.parametrize(("text", "default"), [("(1,2),(3,4)", (1,)), ("400.000", 1)])
def test_a_setting_that_would_be_misread_is_refused(text, default):
    with pytest.raises(InputError, match=r"^it: "):
        typed("it", text, default)


def test_quotes_in_a_config_and_values_from_python_are_kept(edited, graph, tmp_path):
    path = edited(
        "step_size=0.3):",
        "step_size=0.3, at=__import__('pathlib').Path(), **more):\n"
        "        open(__file__ + '.got', 'w').write(repr([at, type(at), more]))",
    )
    (tmp_path / "c.yaml").write_text(
        f"learners: {{m: {{method: '{path}:Sarsa', at: 2024, a: '1.10', b: 1.10, c: None, "
        "d: {e: ['true', true]}}}"
    )
    given = frozen(read_config(tmp_path / "c.yaml"))
    learner = load_settings(overrides=given).learners["m"]
    more = {"a": "1.10", "b": 1.1, "c": None, "d": {"e": ["true", True]}}
    for same in (learner, make_learner(learner.model_dump())):
        Training(graph, same, 1)
        assert path.with_suffix(".py.got").read_text() == repr(["2024", str, more])
    noughts.train(f"{path}:Sarsa", episodes=1, at="1", a="10", b=(3, "4"))
    assert path.with_suffix(".py.got").read_text() == repr(["1", str, {"a": "10", "b": (3, "4")}])


def test_text_from_a_config_takes_the_kind_of_the_default(edited, graph):
    path = edited(
        "step_size=0.3):",
        "step_size=0.3, n=1, on=False, name='a', sizes=(8,), more=None, kept=(1, 2)):\n"
        "        self.given = n, on, name, sizes, more, kept",
    )
    text = {"n": "1e3", "on": "yes", "name": "007", "sizes": ["4", "0.5"], "more": "true"}
    learner = from_class(load_class(path, "Sarsa"), text)
    given = Training(graph, learner, 1).model.instance.given
    assert repr(given) == "(1000, True, '007', [4, 0.5], True, (1, 2))"
    assert json.loads(json.dumps(learner.model_dump())) == learner.model_dump(mode="json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "reply = None",
            "reply = 1 / 0",
            r"^mine.py, line \d+: `reply = 1 / 0`: Sarsa.train.* Zero",
        ),
        (
            "play(board, square)",
            "play(board, 9)",
            r"`after = game.play\(board, 9\)`.* legal moves",
        ),
        ("import numpy as np", "import nompy", r"^mine.py, line 8: `import nompy`: importing"),
        ("class Sarsa:", "class Sarsa", r"^mine.py, line 11: `class Sarsa`: .*SyntaxError"),
        ("reply = None", "raise SystemExit", "called exit"),
        ("class Sarsa:", "class Sarsah:", "unknown class 'Sarsa'. .*Sarsah"),
        ("def restore", "def load", r"needs the method `restore\(self, state\)`"),
        ("(self, start, stop)", "(self, games)", r"`train\(self, start, stop\)`"),
        ("epsilon=0.1", "epsilon", "needs the setting `epsilon`"),
        ("boards.tolist()]", "boards[:2].tolist()]", r"returned shape \(2, 9\)"),
        ("unknown = [0.0]", "unknown = [np.nan]", "gave nan for a legal move on [.XO]{9}.*lower"),
        ("game.start(episode)", "(0,) * 9", "`starts` has no effect"),
        ('{"boards": boards,', '{"table": self.values,', "a dict under 'table'"),
    ],
)
def test_a_fault_is_one_line_about_the_users_code(edited, graph, old, new, message):
    def run():
        learner = from_class(load_class(edited(old, new), "Sarsa"), {"starts": "random"})
        training = Training(graph, learner, 1)
        training.advance_to(5)
        training.state()

    with pytest.raises(InputError, match=message) as raised:
        run()
    assert "\n" not in str(raised.value)


TRIALS = ("twice", "in_steps", "while_rated", "resumed")


@pytest.mark.parametrize(
    ("edits", "fails", "why"),
    [
        (("int(self.rng.random()", "int(np.random.random()"), "twice", "`np.random`"),
        (("game, rng\n", "game, np.random.default_rng()\n"), "twice", "a generator of its own"),
        (
            ("reply = None", "reply, self.step_size = None, 1 - episode / stop"),
            "in_steps",
            "never to `stop`",
        ),
        (
            ("        unknown =", "        self.rng.random()\n        unknown ="),
            "while_rated",
            "`rate` draws",
        ),
        (
            ("reply = None", "reply = None; self.step_size *= 0.99"),
            "resumed",
            "`self.step_size`",
        ),
    ],
)
def test_the_check_says_what_breaks_a_run(edited, tmp_path, edits, fails, why):
    learner = from_class(load_class(edited(*edits), "Sarsa"), {})
    trial = _Trial(Board(rows=2, columns=3, line=3), learner, 1, 60, tmp_path)
    for passes in TRIALS[: TRIALS.index(fails)]:
        assert getattr(trial, passes)() is None
    assert why in getattr(trial, fails)()


@pytest.mark.slow
def test_the_check_command(edited):
    passed = helpers.noughts("check", SARSA, "epsilon=0.3", "starts=mistakes", "starts_every=70")
    assert (passed.returncode, passed.stdout.count("ok ")) == (0, 5)
    hashed = edited(
        "square = self.choose(board)",
        "square = self.choose(board); self.step_size = hash('a') % 999 / 999",
    )
    failed = helpers.noughts("check", f"{hashed}:Sarsa", env={"PYTHONHASHSEED": "5"})
    assert failed.returncode == 1
    assert "FAILED  It gives that run in another process" in failed.stdout
    helpers.assert_refused(helpers.noughts("check", hashed), "mine.py:Sarsa")


def test_other_files_that_it_reads_are_among_its_sources(graph):
    kind = load_class(EXAMPLE, "Sarsa")
    learner = from_class(kind, {"depends_on": __file__})
    assert [str(file) for file in learner.sources] == [str(EXAMPLE), __file__]
    Training(graph, learner, 1)  # the class would refuse the setting
    with pytest.raises(InputError, match="depends_on: there is no file"):
        from_class(kind, {"depends_on": ["missing.npy"]})
