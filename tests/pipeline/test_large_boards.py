"""The pipeline and a user's learner where the game is too large to list."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import noughts
from noughts.games.lines.board import Board
from noughts.learning.catalog import make_learner
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.training import Training

from helpers import ROOT, assert_refused, needs
from helpers import noughts as command
from referee import Referee, after

slow = pytest.mark.slow
CONNECT_FOUR = Board.model_validate("connect4")
FIVE = "board: 5x5x4+gravity\nlimits: {games: 10, questions: 3000}\nopponents: [random]\n"


def assert_lost(squares, seat, **board):
    referee = Referee(**board)
    text = referee.empty
    for square in map(int, squares.split()):
        assert square - 1 in referee.free(text)
        text = after(text, square - 1)
    assert referee.winner(text) not in (seat, None)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "n-tuple"),
        (["study", "--config", "study.learners=td"], "n-tuple"),
        (["simulation"], "needs every position"),
        (["tournament", "--config", "tournament.players=[cpu1, random]"], "search:N"),
    ],
)
def test_what_needs_the_list_is_refused_before_any_work(tmp_path, words, said):
    assert_refused(command("run", *words, "--config", "board=connect4", cwd=tmp_path), said)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def sarsa(tmp_path, monkeypatch):
    """A checkpoint of a user's learner, whose file leaves a trace when it is run."""
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "examples/sarsa.py").read_text("utf-8")
    Path("mine.py").write_text(f"{text}\nopen('ran', 'w').close()\n", "utf-8")
    training = Training(CONNECT_FOUR, make_learner({"method": "mine.py:Sarsa"}), 1)
    training.advance_to(20)
    save_checkpoint(training, Path("c.npz"))
    Path("ran").unlink()
    return training.agent("trained")


def test_a_checkpoint_plays_only_with_a_file_that_the_user_names(sarsa):
    assert "rating" not in np.load("c.npz")
    Path("config.yaml").write_text("learners: {a: {method: 'other.py:Sarsa'}}")
    with pytest.raises(noughts.InputError, match="--learner"):
        noughts.load("c.npz")
    assert not Path("ran").exists()
    assert noughts.load("c.npz", learner="mine.py:Sarsa").moves("") == sarsa.moves("")
    Path("config.yaml").write_text("learners: {a: {method: './mine.py:Sarsa'}}")
    assert noughts.load("c.npz").moves("") == sarsa.moves("")


@pytest.mark.parametrize("draw", ["self.rng.random()", "np.random.random()", "None"])
def test_a_learner_that_rates_at_random_is_no_evidence(sarsa, draw):
    text = Path("mine.py").read_text("utf-8")
    Path("mine.py").write_text(text.replace("unknown = [", f"{draw}; unknown = ["), "utf-8")
    agent = noughts.load("c.npz", learner="mine.py:Sarsa", deterministic=True)
    agent.moves("44")
    assert (agent.basis("X") == "declared") == (draw == "None")


CENTRE = """
import numpy as np

class Centre:
    def __init__(self, game, rng):
        self.noise = np.random.default_rng(1)
    def train(self, start, stop): ...
    def rate(self, boards):
        ratings = np.zeros(boards.shape)
        ratings[:, [14, 15, 13]] = 3, 2, 1
        return ratings * (self.noise.random((len(boards), 1)) > 1e-9)
    def state(self): return {}
    def restore(self, state): ...
"""


@slow
def test_a_learner_is_proved_only_on_the_users_word(fresh, monkeypatch):
    """It wins at once on this board, but for a draw from its own generator that nobody sees."""
    fresh.write("mine.py", CENTRE)
    config = "board: 6x6x2\nlearner: a\nepisodes: 1\ncheckpoints: [1]\nopponents: [random]\n"
    monkeypatch.chdir(fresh.folder)
    for word, cells, evidence in (("true", ["true", "0"], "declared"), ("no", ["", ""], None)):
        learner = f"{{method: 'mine.py:Centre', deterministic_rate: {word}}}"
        fresh.write("config.yaml", f"{config}learners: {{a: {learner}}}")
        fresh.run("training")
        (row,) = fresh.table("checkpoints")
        assert [row["secures_value"], row["corrections"]] == cells
        assert noughts.verify("checkpoint:1", seat="X").evidence == evidence
    with pytest.raises(noughts.InputError, match="deterministic_rate"):
        noughts.train("mine.py:Centre", board="6x6x2", starts="mistakes", until_proved=True)


@slow
def test_corrections_are_named_wherever_the_agent_is_called_unbeatable(fresh):
    fresh.write("config.yaml", "learner: dqn\nepisodes: 20\ncheckpoints: [20]")
    fresh.run("training")
    made = int(fresh.table("checkpoints")[0]["corrections"])
    words = "checkpoint:20+corrections", "--certificate", "c.txt"
    assert "corrections as X" in command("verify", *words, cwd=fresh.folder).stdout
    assert "corrections as X" in (fresh.folder / "c.txt").read_text("utf-8")
    assert_refused(command("export", words[0], "--onnx", "a.onnx", cwd=fresh.folder), "suffix")
    fresh.run("agents", "--config", f"agents={{fixed: '{words[0]}'}}")
    (row,) = fresh.table("agent_checkpoints")
    assert (row["snapshot"], row["corrections"]) == ("20.npz+corrections", str(made))
    said = (fresh.results / "README.md").read_text("utf-8")
    assert f"fixed is unbeatable only with its {made:,} corrections" in said


@slow
def test_the_pytorch_example_resumes_exactly_and_learns(tmp_path):
    needs("torch")
    method = f"{ROOT}/examples/torch_learner.py:SelfPlay"
    done = command("check", method, "--board", "connect4", "--episodes", 30)
    assert (done.returncode, done.stdout.count("ok  ")) == (0, 5), done.stdout
    training = Training(CONNECT_FOUR, make_learner({"method": method}), 1)
    training.advance_to(3000)
    save_checkpoint(training, tmp_path / "c.npz")
    words = "match", tmp_path / "c.npz", "random", "--learner", method, "--games", 400, "--json"
    as_x, as_o = json.loads(command(*words).stdout)["seatings"]
    assert as_x["x_wins"] + as_o["o_wins"] > 280


@slow
def test_a_state_dict_comes_back_as_it_was(tmp_path):
    needs("torch")
    import torch

    class Flat:
        def __init__(self, game, rng):
            self.net = torch.nn.BatchNorm1d(3).bfloat16()

        def train(self, start, stop):
            self.net(torch.arange(6).reshape(2, 3).bfloat16())

        def rate(self, boards):
            return boards

        def state(self):
            return self.net.state_dict()

        def restore(self, state):
            self.net.load_state_dict(state)

    from noughts.api.agents import named_learner

    training = Training(CONNECT_FOUR, named_learner(Flat, {})[1], 1)
    training.advance_to(1)
    save_checkpoint(training, tmp_path / "c.npz")
    loaded = load_checkpoint(tmp_path / "c.npz", learner=training.learner)
    torch.testing.assert_close(loaded.model.instance.state(), training.model.instance.state())
    assert loaded.model.instance.net.num_batches_tracked == 1


@slow
@pytest.mark.parametrize("learner", ["alphazero", "dqn", "mine"])
def test_each_checkpoint_gets_a_lost_game_a_mistake_rate_and_results(fresh, learner):
    shutil.copy(ROOT / "examples/sarsa.py", fresh.folder)
    repair = "{starts: mistakes}"
    fresh.write(
        "config.yaml",
        f"{FIVE}learner: {learner}\nepisodes: 40\ncheckpoints: [40]\n"
        f"learners: {{alphazero: {repair}, dqn: {repair}, mine: {{method: 'sarsa.py:Sarsa'}}}}",
    )
    fresh.run()
    (row,) = fresh.table("checkpoints")
    for seat in "XO":
        assert_lost(
            row[f"losing_line_{seat.lower()}"], seat, rows=5, columns=5, line=4, gravity=True
        )
    low, rate, high = (float(row[f"mistake_rate{end}"]) for end in ("_low", "", "_high"))
    assert 0.3 < low < rate < high < 0.8
    assert (row["unbeatable"], row["corrections"], row["suboptimal"]) == ("false", "", "")
    assert [row["games"] for row in fresh.table("opponents")] == ["10", "10", "20"]
    assert "Mistake rate" in (fresh.results / "site/index.html").read_text("utf-8")
    assert command("verify", "checkpoint:40", cwd=fresh.folder).returncode == 1


@slow
@pytest.mark.xdist_group("n-tuple")
def test_every_target_repeats_byte_for_byte_and_shares_its_runs(fresh):
    fresh.write("bot_1.py", "def move(board: str):\n    return board.index('.') % 5\n")
    fresh.write("bot_2.py", "def move(board: str):\n    return board[:5].rindex('.')\n")
    fresh.write(
        "config.yaml",
        f"{FIVE}learner: n-tuple\nseed: 1\nepisodes: 2000\ncheckpoints: [1000]\n"
        "learners: {n-tuple: {tuples: 8}}\n"
        "study: {learners: [n-tuple], seeds: 2, episodes: 2000}\n"
        "sweep: {vary: {lookahead: [0, 2]}, seeds: 1, episodes: 2000}\n"
        "agents: {bots: ['bot_1.py:move', 'bot_2.py:move']}",
    )
    fresh.run()
    assert len(list(fresh.results.glob("cache/train/*"))) == 3
    first, last = fresh.tables(), fresh.table("checkpoints")[-1]
    for runs in (fresh.table("study_runs")[0], fresh.table("sweep_runs")[1]):
        assert (runs["corrections"], runs["mistake_rate"]) == (
            last["corrections"],
            last["mistake_rate"],
        )
    assert int(last["corrections"]) > 0
    assert all(float(row["mistake_rate"]) > 0.3 for row in fresh.table("agent_checkpoints"))
    assert "nan" not in (fresh.results / "README.md").read_text("utf-8").lower().split()
    compared = command(
        "compare", "lookahead=0", "lookahead=2", "--measure", "corrections", cwd=fresh.folder
    )
    assert "median corrections" in compared.stdout
    shutil.rmtree(fresh.results)
    fresh.run("--cores", 1)
    assert fresh.tables() == first


@slow
def test_the_tournament_rates_everyone_who_can_be_read_and_reports_forfeits(fresh):
    fresh.write(
        "bots.py",
        "def brittle(board: str):\n"
        "    return 1 / 0 if board[20:24] == 'OXOX' else board.index('.') % 5\n",
    )
    options = "receives: text, rows_from: top, count_from: 0"
    fresh.write("broken.py", "def move(:")
    fresh.write(
        "config.yaml",
        f"{FIVE}learner: dqn\nepisodes: 5\ncheckpoints: [5]\n"
        "tournament: {players: [random, 'search:4', trained], games: 30}\n"
        f"agents: {{a: {{file: 'bots.py:brittle', {options}}}, b: 'broken.py:move'}}",
    )
    done = command("run", "tournament", cwd=fresh.folder)
    assert done.returncode == 1, done.stderr
    rows = {row["agent"]: row for row in fresh.table("ratings")}
    assert next(iter(rows)) == "search:4"
    assert set(rows) == {"random", "search:4", "trained", "a"}
    assert (int(rows["a"]["forfeits"]) > 0, "ZeroDivisionError" in rows["a"]["error"]) == (
        True,
        True,
    )
    assert {row["games"] for row in fresh.table("tournament")} == {"30"}
    assert "search:4 is better than each" in (fresh.results / "README.md").read_text("utf-8")
    assert (fresh.results / "figures/ratings.png").exists()
