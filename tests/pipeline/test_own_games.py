"""The pipeline, the commands and the API on a user's own game."""

import csv
import json
import runpy
import shutil

import pytest

import noughts
from noughts.pipeline.planning import check_targets, left_out
from noughts.pipeline.settings import Settings

from helpers import ROOT, assert_refused, needs
from helpers import noughts as command

slow = pytest.mark.slow
EXAMPLES = ROOT / "examples"
SMALL = """\
episodes: 200
checkpoints: [0, 100]
random_games: [1000]
tournament: {games: 100}
learners: {mine: {method: "q_table.py:QTable"}, dqn: {starts: mistakes}}
"""
# Whoever takes the last stone wins. X can do that unless the heap is a multiple of three.
NIM = """\
import helper

class Nim:
    def start(self): return int(open("heap.txt").read()), "X"
    def turn(self, position): return position[1]
    def moves(self, position): return [n for n in helper.TAKES if n <= position[0]]
    def play(self, position, move): return position[0] - move, helper.OTHER[position[1]]
    def winner(self, position): return None if position[0] else helper.OTHER[position[1]]
"""
NIM_FILES = {
    "nim.py": NIM,
    "helper.py": "TAKES = [1, 2]\nOTHER = {'X': 'O', 'O': 'X'}\n",
    "heap.txt": "7",
    "bot.py": "def move(position):\n    return position[0] % 3 or 1\n",
    "config.yaml": "board: nim.py:Nim\nagents: {bot: 'bot.py:move'}\n" + SMALL,
}


@pytest.fixture
def project(fresh):
    for file in [*EXAMPLES.glob("games/*.py"), EXAMPLES / "q_table.py"]:
        shutil.copy(file, fresh.folder)
    for name, text in NIM_FILES.items():
        fresh.write(name, text)
    return fresh


def rules_run(project):
    return {log.relative_to(project.results).parts[1] for log in project.results.rglob("*.log")}


@pytest.mark.parametrize(
    ("given", "target", "said"),
    [
        ({"learner": "n-tuple"}, "training", "learner: n-tuple: .*marks in a line"),
        ({"study": {"learners": ["dqn"]}}, "study", "study.learners: dqn: .*features"),
        ({}, "repair", "experiment on 3×3.*starts: mistakes"),
        ({"opponents": ["heuristic"]}, "training", "opponents: heuristic goes by lines"),
        ({"tournament": {"players": ["cpu1"]}}, "tournament", "cpu1 is defined only on 3×3"),
    ],
)
def test_what_cannot_serve_the_game_says_why(project, monkeypatch, given, target, said):
    monkeypatch.chdir(project.folder)
    with pytest.raises(noughts.InputError, match=said):
        check_targets(Settings(board="nim.py:Nim", **given), [target])


def test_a_default_opponent_that_needs_lines_is_left_out_with_a_note(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    settings = Settings(board="nim.py:Nim")
    assert settings.opponents_in_game == ("random", "perfect")
    assert "left out: heuristic goes by lines" in left_out(settings)[0]


def test_a_slip_in_the_class_gets_one_message_with_its_line(project):
    project.write("nim.py", NIM.replace("position[0] - move", "position[2] - move"))
    assert_refused(command("run", cwd=project.folder), "IndexError", "nim.py, line 7")
    assert not project.results.exists()


def test_the_api_takes_an_instance_and_speaks_in_its_positions_and_moves():
    game = runpy.run_path(EXAMPLES / "games/dots_and_boxes.py")["DotsAndBoxes"](1, 2)
    position = game.play(game.start(), "ab")
    solved = noughts.solve(position, board=game)
    assert set(solved.best) == set(noughts.load("perfect", board=game).moves(position))
    assert noughts.solve(board=game).value == 0

    def first(position):
        return min(game.moves(position))

    position = game.start()
    for move in noughts.verify(first, board=game).seats["X"].losing_line:
        position = game.play(position, move)
    assert game.winner(position) == "O"
    assert noughts.mistakes(first, board=game, at=game.start())["played"].tolist() == ["ab"]
    assert noughts.match("perfect", first, board=game, games=4)["agent"][0] == "perfect"


@slow
def test_an_edit_to_anything_that_the_game_reads_leaves_no_stale_verdict(project):
    def verdicts():
        project.run("agents", "training")
        return project.table("agent_checkpoints")[0]["secures_value"], project.tables()

    first = verdicts()
    assert first[0] == "true"
    assert "up to date" in project.run("agents", "training").stdout
    project.train("seed=5")
    assert "train" in rules_run(project)
    assert not {"graph", "solve_positions", "read_agent"} & rules_run(project)

    misere = NIM.replace("else helper.OTHER[position[1]]", "else position[1]")
    more = NIM_FILES["helper.py"].replace("[1, 2]", "[1, 2, 3]")
    for name, text in (("nim.py", misere), ("helper.py", more), ("heap.txt", "6")):
        project.write(name, text)
        secures, tables = verdicts()
        assert {"graph", "train", "verify", "evaluate", "read_agent"} <= rules_run(project)
        assert secures == ("true" if name == "heap.txt" else "false")
        assert tables != first[1]
        project.write(name, NIM_FILES[name])
    assert verdicts() == first
    assert "graph" not in rules_run(project)


@slow
def test_a_game_that_reads_unseen_is_listed_on_every_run_until_that_is_declared(project):
    project.write("nim.py", f"import sqlite3\nsqlite3.connect(':memory:')\n{NIM}")
    entry = '{rules: "nim.py:Nim", depends_on: []}'
    assert entry in project.run("simulation").stdout
    project.run("simulation")
    assert "graph" in rules_run(project)
    project.run("simulation", "--config", f"board={entry}")
    assert "up to date" in project.run("simulation", "--config", f"board={entry}").stdout


@slow
@pytest.mark.parametrize("game", ["morris.py:Morris", "dots_and_boxes.py:DotsAndBoxes"])
def test_every_target_runs_with_cycles_and_with_extra_turns(project, game):
    more = "study: {learners: [mine, dqn, q-learning], seeds: 2, episodes: 40}\n"
    more += "sweep: {learner: td, vary: {epsilon: [0.1, 0.3]}, seeds: 2, episodes: 100}\n"
    project.write("config.yaml", f"board: {game}\nlearner: mine\n{SMALL}{more}")
    project.run("all", "tournament", "study")
    assert "up to date" in project.run("all", "tournament", "study").stdout
    assert [row["secures_value"] for row in project.table("checkpoints")] == ["false"] * 3
    assert {row["opponent"] for row in project.table("opponents")} == {"random", "perfect"}
    players = {row["player"]: row["secures_value"] for row in project.table("players")}
    assert (players["perfect"], players["random"]) == ("true", "false")
    assert (len(project.table("study_runs")), len(project.table("sweep_runs"))) == (6, 4)
    assert (project.results / "site/index.html").exists()


@slow
def test_the_commands_take_a_checkpoint_and_the_games_own_moves(project):
    def said(*words, **more):
        return command(*words, cwd=project.folder, **more).stdout

    def table(*words):
        return list(csv.DictReader(said(*words).splitlines()))

    project.train("learner=q-learning", "episodes=1000")
    agent, board = "checkpoint:1000", ("--board", "nim.py:Nim")
    assert "nim.py:Nim" in said("cache", "list")
    assert json.loads(said("verify", agent, "--json"))["secures_value"]
    assert table("export", agent)[0]["board"] == "[]"
    assert table("mistakes", agent, "--at", '["2"]')[0]["played"] == "2"
    assert table("solve", *board) == [{"position": "[]", "value": "1", "best": '["1"]'}]
    assert len(table("grade", "bot.py:move", agent, *board)) == 2
    assert json.loads(said("match", agent, "random", "--games", 4, "--json"))["games"] == 4
    assert f"{agent} wins" in said("play", "--opponent", agent, stdin="me\no\n1\n1\nn\n")

    project.write("heap.txt", "8")
    assert_refused(command("verify", agent, cwd=project.folder), "as it was then")


@slow
def test_a_users_learner_is_not_trained_again_for_a_new_file_beside_the_game(project):
    project.train("learner=mine")
    project.write("notes.txt", "")
    assert "up to date" in project.train("learner=mine").stdout


@slow
def test_an_openspiel_game_is_listed_once(project):
    needs("pyspiel")
    project.write("config.yaml", f'board: "openspiel:hex(board_size=3)"\n{SMALL}')
    project.train()
    assert project.table("checkpoints")[0]["best_play"] == "X wins"
    assert "up to date" in project.train().stdout


@slow
@pytest.mark.parametrize(
    ("game", "learner"), [("ultimate.py:Ultimate", "mine"), ("3x3x3x3", "n-tuple")]
)
def test_a_game_too_large_to_list_gets_verdicts_within_limits(project, game, learner):
    limits = "limits: {games: 4, questions: 300, compiled_questions: 3000, nodes: 1e5}\n"
    project.write("config.yaml", f"board: {game}\n{limits}{SMALL}")
    assert_refused(command("run", "simulation", cwd=project.folder), "needs every position")
    assert_refused(command("run", "training", cwd=project.folder), "learner: published")
    project.train(f"learner={learner}", "episodes=10", "checkpoints=[10]")
    (row,) = project.table("checkpoints")
    assert row["unbeatable"] != "true"
    assert {row["games"] for row in project.table("opponents")} == {"4", "8"}
