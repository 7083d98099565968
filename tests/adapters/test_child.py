"""Named code runs in a child process, where no accident can pass for a verdict."""

import json
import os
import py_compile
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import noughts
from noughts import InputError
from noughts.adapters.names import parse

from helpers import COMMAND

FIRST_FREE = "def move(board):\n    return board.index('.')\n"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bot(source, name="bot.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(source)
    return f"{name}:move"


def on_one_board(statement):
    return bot(
        "import asyncio, ctypes, itertools, os, subprocess, sys, threading, time\n"
        f"def move(board):\n    if board == 'XO..X....':\n        {statement}\n"
        "    return board.index('.')\n"
    )


def is_first_free(agent):
    return noughts.verify(agent).seats["O"].losing_line == [1, 2, 4, 3, 7]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("os._exit(0)", "exited with code 0"),
        pytest.param("raise asyncio.CancelledError", "CancelledError", marks=slow),
        pytest.param("while True: pass", "timed out after 2 s", marks=slow),
        pytest.param("sys.exit(1)", "called exit", marks=slow),
        pytest.param("raise KeyboardInterrupt", "KeyboardInterrupt", marks=slow),
        pytest.param("ctypes.string_at(0)", "crashed", marks=slow),
        pytest.param("return itertools.count()", "more than 256 items", marks=slow),
        pytest.param("while True: print('x' * 9999, file=sys.stderr)", "timed out", marks=slow),
        pytest.param("held = b'x' * 400_000_000; time.sleep(9)", "300 MB", marks=slow),
    ],
)
def test_an_accident_names_its_board(statement, words):
    limit = 2 if "timed out" in words else 30
    with pytest.raises(InputError, match=words) as caught:
        noughts.load(on_one_board(statement), time_limit=limit, memory_limit=300)
    assert "'XO..X....'" in str(caught.value)


@slow
@pytest.mark.parametrize(
    "statement",
    ["os.fork()", "threading.Thread(target=time.sleep, args=[999]).start()", "print('x' * 10**7)"],
)
def test_what_does_no_harm(statement):
    assert is_first_free(on_one_board(statement))


@slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_the_parent(how):
    spec = on_one_board(
        "subprocess.Popen(['sleep', '999'], start_new_session=True); open('stuck', 'w'); 9**9**99"
    )
    with subprocess.Popen(
        [*COMMAND, "verify", spec], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as parent:
        while not Path("stuck").exists():
            assert parent.poll() is None
            time.sleep(0.05)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(how)
    assert len(family) >= 3
    assert parent.returncode not in (0, 1)
    _, left = psutil.wait_procs(family, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_each_file_gets_its_own_neighbours_as_they_are_now():
    specs = []
    for folder, finder in (("a", "index "), ("b", "rindex")):
        specs.append(
            bot("import helper\ndef move(b): return helper.find(b, '.')", f"{folder}/b.py")
        )
        helper = Path(folder, "helper.py")
        helper.write_text("find = str.rindex")
        py_compile.compile(helper)
        stat = helper.stat()
        helper.write_text(f"find = str.{finder}")  # of the same size and time as the bytecode's
        os.utime(helper, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with ThreadPoolExecutor(2) as pool:
        assert [agent.moves("." * 9) for agent in pool.map(noughts.load, specs)] == [[1], [9]]


@pytest.mark.parametrize(
    "loop",
    [
        "while True:\n    try:\n        int(input())\n    except:\n        print('again')\n",
        pytest.param("def main():\n    name = input('Name? ')\nmain()\n", marks=slow),
        pytest.param("import sys\nfor line in sys.stdin:\n    pass\n", marks=slow),
        pytest.param("window = None\nwindow.mainloop()\n", marks=slow),
    ],
)
def test_a_file_that_starts_its_game(loop):
    agent = noughts.load(bot(loop + FIRST_FREE), time_limit=10)
    assert is_first_free(agent)
    assert "starts a game on line" in agent.notes[0]


@slow
def test_a_function_that_takes_no_board_is_told_where_its_wrapper_goes():
    script = "board = [' '] * 9\ndef move():\n    return board.index(' ')\ninput()\n"
    with pytest.raises(InputError, match=r"takes no board.*name bot.py:for_noughts") as caught:
        noughts.load(bot(script))
    call = "board_of_the_game[:] = cells; answer = move()"
    wrapper = str(caught.value).partition("\n\n")[2].replace("answer = ...", call)
    bot(script.replace("board", "board_of_the_game") + wrapper)
    assert is_first_free("bot.py:for_noughts")


@slow
def test_the_blank_that_a_file_names_is_tried_first():
    source = (
        "def move(board):\n    n = 0\n    while board[n] != '-':\n        n = (n + 1) % 9\n"
        "    return n\n"
    )
    assert is_first_free(noughts.load(bot(source), time_limit=10))


@slow
def test_each_game_starts_afresh_with_its_neighbours():
    Path("notes.py").write_text("turns = []")
    spec = bot(
        "from notes import turns\n"
        "def move(board):\n"
        "    turns.append(board)\n"
        "    return board.index('.') if len(turns) == board.count('O') + 1 else board.rindex('.')\n"
    )
    assert is_first_free(noughts.load(spec, seat="O"))


def test_a_loop_in_a_window_is_named_by_its_line():
    source = (
        "import time as event\nevent.get = list\ndef main():\n    while True: event.get()\nmain()\n"
    )
    with pytest.raises(InputError, match=r"never gets past line 5, `main\(\)`"):
        noughts.load(bot(source + FIRST_FREE))


@pytest.mark.parametrize("line", ["from game.rules import first", "from .rules import first"])
def test_a_file_in_a_package_is_run_from_the_folder_above(line):
    bot("first = str.index", "game/rules.py")
    assert is_first_free(bot(f"{line}\ndef move(b): return first(b, '.')", "game/bot.py"))


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    cells.insert(0, {"cell_type": "markdown", "source": ["# My bot"]})
    Path("bot.ipynb").write_text(json.dumps({"cells": cells}))
    return "bot.ipynb:move"


def test_a_notebook_is_read_without_its_magics_or_its_game():
    start = "%matplotlib inline\n!pip install numpy\nBLANK = '.'\ndisplay(BLANK)"
    move = "%%time\ndef move(board):\n    return board.index(BLANK)"
    assert is_first_free(notebook(start, "%%bash\nls -l", "input()", move))
    written = "%%writefile submission.py\ndef move(board):\n    return board.index('.')"
    assert is_first_free(notebook(written, "move?", "%%writefile notes.txt\nnot Python"))
    with pytest.raises(InputError, match=r"NameError.*\(bot.ipynb, cell 2:2\)"):
        noughts.load(notebook("a = 1", "b = 2\nc = d"))


def test_an_escape_in_an_error_never_reaches_the_terminal():
    with pytest.raises(InputError, match="ValueError") as caught:
        noughts.load(bot("raise ValueError('\\x1b[2J')"))
    assert "\x1b" not in str(caught.value)


def test_a_worker_ends_when_its_agent_is_forgotten():
    before = psutil.Process().children(recursive=True)
    agent = noughts.load(bot(FIRST_FREE))
    family = [one for one in psutil.Process().children(recursive=True) if one not in before]
    assert agent.moves("....X...O") == [1]  # its own play never leads there
    del agent
    _, left = psutil.wait_procs(family, timeout=5)
    assert family
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        ("def best_move(board): pass\ndef show(board): pass", "", "as in bot.py:best_move"),
        ("def move(board): pass", ":mvoe", "Did you mean 'move'"),
        pytest.param("def move(:", ":move", "SyntaxError", marks=slow),
        pytest.param("import not_installed", ":move", "not_installed", marks=slow),
        pytest.param("raise SystemExit(0)", ":move", "__main__", marks=slow),
        pytest.param("import os\nos._exit(0)", ":move", "code 0 while it loaded", marks=slow),
        pytest.param("move = 3", ":move", "not a table", marks=slow),
        pytest.param("class B:\n  def f(s): 0\n  def g(s): 0", ":B", "bot.py:B.f", marks=slow),
    ],
)
def test_files_that_give_no_function(source, name, words):
    bot(source)
    with pytest.raises(InputError, match=words):
        noughts.load(f"bot.py{name}")


@slow
def test_a_reader_may_return_a_table_or_a_function():
    Path("order.dat").write_text("7")
    bot(
        "def table(path):\n    return {(0,) * 9: {int(open(path).read()): 1.0}}\n"
        "def function(path):\n    return lambda board: board.index('.')\n"
    )
    agent = noughts.load("order.dat", reader="bot.py:table", count_from=0)
    assert (agent.seats, agent.moves("." * 9)) == (("X",), [8])
    assert is_first_free(noughts.load("order.dat", reader="bot.py:function"))


def test_a_reader_may_be_a_function():
    assert is_first_free(noughts.load("any", reader=lambda path: lambda board: board.index(".")))


def test_a_program_that_is_not_python():
    Path("my bot.sh").write_text("while read b; do before=${b%%.*}; echo $((${#before} + 1)); done")
    assert is_first_free("cmd:sh 'my bot.sh'")
    files = parse("cmd:sh 'my bot.sh'").files
    assert files == [Path("my bot.sh"), Path(shutil.which("sh"))]


@slow
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("read b; echo 'Error: no' >&2; exit 0", "ended with code 0.*Error: no"),
        ("sleep 99", "timed out.*flush"),
        ("yes 5", "more than"),
        ("while read b; do echo $b; done", "not a move"),
    ],
)
def test_programs_that_break_the_protocol(script, words):
    Path("bot.sh").write_text(script)
    with pytest.raises(InputError, match=words):
        noughts.load("cmd:sh bot.sh", time_limit=2)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("bot.js", "cmd:node bot.js"),
        ("bot.js:move", '"cmd:node bot.js"'),
        ("cmd:", "needs a program"),
        ("cmd:sh 'a", "quotation"),
    ],
)
def test_names_that_are_no_agent(spec, words):
    Path("bot.js").write_text("function move(board) {}")
    with pytest.raises(InputError, match=words):
        noughts.load(spec)


def test_the_child_imports_nothing_heavy():
    check = (
        "import sys, noughts.adapters.python.opening; "
        "sys.exit(any(m in sys.modules for m in ('numba', 'pydantic', 'pandas')))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
