"""A result of a user's code is used again just for as long as all that it read is unchanged."""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import noughts
from noughts.pipeline import variants
from noughts.pipeline.own_agents import OwnAgent
from noughts.worker.reads import recording

from helpers import ROOT

slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def judged(top, is_declared=False):
    """Load a bot that starts with this code, and leave its reads in a folder as a job would."""
    write({"bot.py": f"import os, glob\n{top}\ndef move(board):\n    return board.index('.')\n"})
    with recording() as reads:
        noughts.load("bot.py:move", seat="X")
    write({"../kept/run-0key/settings.json": "{}"})
    reads = variants.with_libraries(reads, [Path("bot.py")], is_declared)
    variants.save(Path("../kept/run-0key/job.reads"), reads)


def is_fresh():
    variants.chosen.clear()
    variants._state.cache_clear()
    return variants.variant(Path("../kept"), "key") == "0"


def test_each_thing_that_code_reads_counts_and_nothing_else_does(monkeypatch):
    files = {"book.json": "{}", "lib/brain.py": "", "far/plugin.py": "", "books/a": "", "w.npy": ""}
    write(files | {"unrelated.py": "", "log.txt": ""})
    np.save("w.npy", np.zeros(2))
    monkeypatch.setenv("LEVEL", "hard")
    judged(
        "import importlib, sys, numpy\n"
        "from lib import brain\n"
        "open('bo' + 'ok.json').read(), numpy.load('w.npy'), glob.glob('books/*')\n"
        "sys.path.append('far'); importlib.import_module('plug' + 'in')\n"
        "os.path.exists('better.json'), os.access('best.json', os.R_OK), dict(os.environ)\n"
        "try:\n    import faster\nexcept ImportError:\n    pass\n"
        "open('log.txt', 'a').write('x'), open('scratch', 'w').close(), open('scratch').read()"
    )
    write({"unrelated.py": "1", "log.txt": "", "scratch": "1", "results/README.md": ""})
    assert is_fresh()
    for name in (*files, "books/b", "better.json", "best.json", "faster.py", "plugin.py"):
        before = Path(name).read_bytes() if name in files else None
        write({name: "# edited"})
        assert is_fresh() == (name == "books/a"), name
        Path(name).unlink() if before is None else Path(name).write_bytes(before)
        assert is_fresh(), name
    monkeypatch.setenv("LEVEL", "easy")
    assert not is_fresh()
    monkeypatch.setenv("LEVEL", "hard")
    monkeypatch.setattr(variants, "library_version", lambda name: "0")
    assert not is_fresh()


@slow
@pytest.mark.parametrize(
    "top",
    [
        "os.system('true')",
        "import sqlite3; sqlite3.connect('q.db')",
        "import onnxruntime",
        "os.path.getmtime('.')",
        "import psutil; psutil.Popen('true').wait()",  # through a library
    ],
)
def test_what_reads_out_of_sight_is_never_fresh_unless_its_files_are_declared(top):
    judged(top)
    assert not is_fresh()
    judged(top, is_declared=True)
    assert is_fresh()


@slow
def test_a_copied_project_stands_on_its_own_files_and_on_the_originals(monkeypatch):
    write({"book.json": "{}"})
    judged("open('book.json')")
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    assert is_fresh()
    for book in ("book.json", "../project/book.json"):
        write({book: "[]"})
        assert not is_fresh()
        write({book: "{}"})
    shutil.rmtree("../project")
    assert is_fresh()


def test_a_network_stands_on_the_weights_that_its_file_names():
    weights = onnx.numpy_helper.from_array(np.ones((9, 9), np.float32), "w")
    model = onnx.helper.make_model(onnx.helper.make_graph([], "net", [], [], [weights]))
    Path("nets").mkdir()
    name = "w" * 140  # whose length takes two bytes
    onnx.save(model, "nets/a.onnx", save_as_external_data=True, location=name, size_threshold=0)
    agent = OwnAgent.model_validate("nets/a.onnx")
    assert agent.files(agent.file) == [Path("nets/a.onnx"), Path("nets", name)]


LEARNER = """
import numpy as np, helper
class L:
    def __init__(self, game, rng): pass
    def train(self, start, stop): pass
    def rate(self, boards):
        import late
        return np.eye(9)[[helper.SQUARE + late.MORE] * len(boards)]
    def state(self): return {}
    def restore(self, state): pass
"""


def test_one_process_sees_each_learners_own_helpers_as_they_are_now(monkeypatch):
    def opening(folder):
        return noughts.train(f"{folder}/l.py:L", episodes=1).moves(".........")

    for folder, square in (("a", 0), ("b", 4)):
        helpers = {"helper.py": f"SQUARE = {square}", "late.py": "MORE = 0", "l.py": LEARNER}
        write({f"{folder}/{name}": text for name, text in helpers.items()})
    monkeypatch.setitem(sys.modules, "helper", pytest.importorskip("referee"))  # a notebook's own
    assert (opening("a"), opening("b")) == ([1], [5])
    write({"a/helper.py": "SQUARE = 1", "a/late.py": "MORE = 1"})
    assert opening("a") == [3]
    assert (sys.modules["helper"].__name__, "late" in sys.modules) == ("referee", False)


@slow
def test_the_pipeline_judges_again_what_has_changed_or_cannot_be_seen(fresh):
    bot = "import json\ndef move(board):\n    return getattr(board, json.load(open('how')))('.')\n"
    fresh.write("bot.py", bot)
    fresh.write("how", '"index"')
    fresh.write(
        "loop.py", "import sys, bot\nfor b in sys.stdin: print(bot.move(b) + 1, flush=True)"
    )
    fresh.write("config.yaml", "agents: {a: 'bot.py:move'}")

    def lines(*more):
        shown = fresh.run("agents", *more).stdout
        return shown, [row["losing_line_o"] for row in fresh.table("agent_checkpoints")]

    first, program = lines()[1], ("--config", f"agents.b=cmd:{sys.executable} loop.py")
    assert "up to date" in lines()[0]
    shown, both = lines(*program)
    assert (both, "b is a program" in shown) == (first * 2, True)
    fresh.write("how", '"rindex"')
    assert len({*lines(*program)[1], *first}) == 2 == len(both)
    fresh.write("how", '"index"')
    assert lines()[1] == first
    assert not list(fresh.results.glob("cache/read_agent/*/job.log"))


@slow
def test_a_longer_sweep_of_a_slow_learner_plays_only_the_extra_games(fresh):
    sarsa = (ROOT / "examples/sarsa.py").read_text("utf-8")
    fresh.write("sarsa.py", f"{sarsa}\nopen('note').read()\n")
    fresh.write("note", "")
    fresh.write(
        "config.yaml",
        "learners: {mine: {method: 'sarsa.py:Sarsa'}}\n"
        "sweep: {learner: mine, vary: {epsilon: [0.2]}, seeds: 2}\n"
        "study: {learners: [dqn], seeds: 2}",
    )

    def run(episodes):
        lengths = f"sweep.episodes={episodes}", f"study.episodes={episodes}"
        fresh.run("sweep", "study", "--config", *lengths)
        return fresh.trained(), fresh.tables()

    run(111)
    trained, resumed = run(150)
    assert trained == [(111, 150)] * 2
    fresh.write("note", "edited")
    for folder in fresh.results.glob("cache/seeds/dqn*"):
        shutil.rmtree(folder)
    shutil.rmtree(fresh.results / "cache/runs_tables")
    assert run(150) == ([(0, 150)] * 2, resumed)
    assert "claims" not in (fresh.results / "README.md").read_text("utf-8").split("## Files")[0]
