"""How long it takes to judge other people's agents.

Run `./run python benchmarks/agents.py [WORD...]` on a quiet machine. With words, only the rows that
hold one are measured. Of several runs, the median counts.
"""

import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from noughts.core.graph import graph_of
from noughts.games.lines.board import Board

ROOT = Path(__file__).resolve().parent.parent
BOTS = """
import random
from functools import cache

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

def free(board):
    return [n for n in range(9) if board[n] == "."]

def worth(board, square, value):
    after = board[:square] + "OX"[board.count(".") % 2] + board[square + 1 :]
    if any(after[a] == after[b] == after[c] != "." for a, b, c in LINES):
        return 1
    return -value(after) if "." in after else 0

def plain(board):
    return max(worth(board, n, plain) for n in free(board))

@cache
def cached(board):
    return max(worth(board, n, cached) for n in free(board))

MEMO = {}
def memoised(board):
    if board not in MEMO:
        MEMO[board] = max(worth(board, n, memoised) for n in free(board))
    return MEMO[board]

def ties(board, value):
    worths = {n: worth(board, n, value) for n in free(board)}
    return [n for n in worths if worths[n] == max(worths.values())]

def tactics(board):
    mine = "OX"[board.count(".") % 2]
    for mark in (mine, "XO".replace(mine, "")):
        for line in LINES:
            if sorted(board[n] for n in line) == [".", mark, mark]:
                return [n for n in line if board[n] == "."]
    return [n for n in (4, 0, 2, 6, 8, 1, 3, 5, 7) if board[n] == "."]

def move(board):
    return {}
"""
# A class hands in all of these kinds.
KINDS = [
    "tactics(board)[0]",
    "random.choice(tactics(board))",
    "ties(board, cached)[0]",
    "random.choice(ties(board, cached))",
    "ties(board, memoised)[0]",
]
# This prints the seconds of the reading alone.
UNPICKLE = """
import gc, sys, time
gc.set_threshold(200_000)  # as the command does
from noughts.adapters.tables.pickles import unpickle
data = open(sys.argv[1], "rb").read()
start = time.perf_counter()
unpickle(data, 10**8)
print(time.perf_counter() - start)
"""


def pickles() -> Iterator[tuple[str, object]]:
    """A value for each move of 3×4, under the usual kinds of key."""
    graph, rng = graph_of(Board(rows=3, columns=4)), np.random.default_rng(0)
    boards = graph.boards(np.flatnonzero(graph.playable))
    keys = list(map(tuple, boards.tolist()))
    moves = [np.flatnonzero(board == 0).tolist() for board in boards]
    pairs = list(zip(keys, moves, strict=True))
    yield "pairs", {(key, move): rng.random() for key, legal in pairs for move in legal}
    yield "maps", {key: {move: rng.random() for move in legal} for key, legal in pairs}
    yield "arrays", {key: rng.random(12) for key in keys}


def rows(folder: Path) -> Iterator[tuple[str, list[str], int]]:
    """What is measured, its arguments for Python, and how many runs."""

    def bot(name: str, answer: str) -> str:
        (folder / name).write_text(BOTS.replace("return {}", f"return {answer}"))
        return name

    command = ["-m", "noughts"]
    table = subprocess.check_output([sys.executable, *command, "export", "heuristic"])
    (folder / "table.csv").write_bytes(table)
    yield "`verify` of a table", [*command, "verify", "table.csv"], 7
    for name, kinds in (
        ("thirty rule-based functions", KINDS[:1]),
        ("thirty of five kinds", KINDS),
    ):
        files = [bot(f"{len(kinds)}-{n}.py", kinds[n % len(kinds)]) for n in range(30)]
        arguments = [*command, "grade", *files, "--function", "move"]
        yield f"`grade` of {name}", arguments, 1
    minimax = bot("minimax.py", "random.choice(ties(board, plain))") + ":move"
    yield "a minimax with no memo and random ties", [*command, "verify", minimax], 1
    for name, data in pickles():
        (folder / f"{name}.pkl").write_bytes(pickle.dumps(data))
        yield f"a pickle of {name}", ["-c", UNPICKLE, f"{name}.pkl"], 3
    pairing = [f"{ROOT}/examples/pairing.py:move", "--board", "5x5x5", "--seat", "O"]
    yield "the pairing strategy", [*command, "verify", *pairing, "--deterministic"], 1


def seconds(arguments: list[str], folder: Path) -> float:
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode not in (0, 1) or ",error," in done.stdout or "Traceback" in done.stderr:
        raise SystemExit(done.stdout + done.stderr)
    return float(done.stdout) if arguments[0] == "-c" else time.perf_counter() - start


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for board in ("3x3x3", "connect4"):  # compiles
            seconds(["-m", "noughts", "verify", "random", "--board", board], folder)
        print("| work | time |\n|---|--:|")
        for work, arguments, runs in rows(folder):
            if not wanted or any(word in work for word in wanted):
                median = statistics.median(seconds(arguments, folder) for _ in range(runs))
                print(f"| {work} | {median:.2f} s |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
