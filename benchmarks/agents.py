"""How long it takes to judge other people's agents, start-up included.

Run it with `./run python benchmarks/agents.py`, on a quiet machine.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from noughts.adapters.loading import opened
from noughts.adapters.options import Reading
from noughts.game import rules
from noughts.game.board import Board

BOT = """
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

def move(board, mark):
    for player in (mark, "O" if mark == "X" else "X"):
        for line in LINES:
            if sorted(board[n] for n in line) == [".", player, player]:
                return next(n for n in line if board[n] == ".")
    return next(n for n in (4, 0, 2, 6, 8, 1, 3, 5, 7) if board[n] == ".")

def first_free(board):
    return board.index(".")
"""


def noughts(*arguments: str, folder: Path) -> str:
    command = [sys.executable, "-m", "noughts", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1) or ",error," in done.stdout:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def seconds(*arguments: str, folder: Path, runs: int = 3) -> float:
    """The median, so that compiling on the first run doesn't count."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        noughts(*arguments, folder=folder)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def through_the_pipe(folder: Path, batches: int = 120) -> float:
    """Seconds for 8 million boards of 5×5, from a sample: the cost of asking, not of thinking."""
    board, rng = Board(rows=5, columns=5, line=5), np.random.default_rng(0)
    with opened(f"{folder}/bot.py:first_free", board, Reading()) as code:
        spent, asked = 0.0, 0
        for _ in range(batches):
            boards = np.zeros((1 << 14, board.squares), dtype=np.int8)
            for squares in rng.random(boards.shape).argsort(axis=1).T[:8]:
                boards = rules.after(boards, squares)
            start = time.perf_counter()
            code.answer(boards)
            spent, asked = spent + time.perf_counter() - start, asked + len(boards)
    return spent / asked * 8e6


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, students = Path(name), [f"student{number}.py" for number in range(30)]
        for file in ("bot.py", *students):
            (folder / file).write_text(BOT)
        (folder / "table.csv").write_text(noughts("export", "heuristic", folder=folder))
        figures = [
            ("a table of 4,520 positions", 1, seconds("verify", "table.csv", folder=folder)),
            ("a quick function", 2, seconds("verify", "bot.py:move", folder=folder)),
            ("thirty submissions", 20, seconds("grade", *students, folder=folder, runs=1)),
            ("8 million boards to a function", 120, through_the_pipe(folder)),
        ]
    for what, target, taken in figures:
        print(f"{what:32} {taken:6.1f} s   target {target} s")


if __name__ == "__main__":
    main()
