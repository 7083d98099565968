"""What the tests share: running the command, reading its tables, and finding outside data."""

import csv
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from noughts.judging.judge import judge

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "noughts"]


def noughts(*arguments, cwd=None, stdin=None, env=None):
    """Run the command as a user would. Whatever happens, it must show no traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        input=stdin or "",
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    return done


def assert_refused(done, *words):
    """Bad input gets exit code 2 and one line, which holds these words."""
    assert done.returncode == 2, done.stdout + done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cells(*texts):
    return np.array([["O.X".index(mark) - 1 for mark in text] for text in texts], np.int8)


def text_of(graph, position):
    return graph.game.text(graph.boards(np.array([position]))[0])


def texts_of(graph, positions=slice(None)):
    return list(map(graph.game.text, graph.boards(positions)))


def explained(agent, opponents=("random", "heuristic", "perfect")):
    """The verdict, with odds and the causes of mistakes."""
    return judge(agent, opponents=opponents).verdict


def position(graph, text):
    (found,) = graph.locate(cells(text))
    assert found >= 0, f"no game reaches {text}"
    return int(found)


def summary(verdict):
    """Sub-optimal positions as X / as O, with * where beatable and ? where undecided."""
    signs = {True: "", False: "*", None: "?"}
    seats = (verdict.seats.get(seat) for seat in "XO")
    return " / ".join(f"{one.suboptimal}{signs[one.unbeatable]}" if one else "-" for one in seats)


def outside_data(name):
    """Other people's data is not in the repository. A folder of it, if given, must be whole."""
    given = os.environ.get("NOUGHTS_TEST_DATA")
    path = Path(given or ROOT.parent / "shared" / "data") / name
    if not path.exists():
        give_up = pytest.fail if given else pytest.skip
        give_up(f"needs the outside data file {name}; set NOUGHTS_TEST_DATA to its folder")
    return path


def needs(name):
    """Skip without this program or module, unless all tests must run."""
    if not shutil.which(name) and not importlib.util.find_spec(name):
        give_up = pytest.fail if os.environ.get("NOUGHTS_NO_SKIPS") else pytest.skip
        give_up(f"needs {name}")
