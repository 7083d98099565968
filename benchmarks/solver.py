"""The solver on Pascal Pons's Connect Four positions, beside BitBully, and on 5×5×4.

    ./run uv run --frozen --with bitbully==0.0.79 python benchmarks/solver.py FOLDER

FOLDER holds the six sets, as L3_R1.txt and so on. Each side tells a win from a draw from a
loss, on one core, with no opening book, and starts each set with an empty table. Times are
processor time, and leave out compiling, making the table and reading the positions. The run
fails if a sign is wrong. BitBully is optional, and can take an hour on all of L1_R3,
so that set is cut short unless `--hard 500` is given.
"""

import argparse
import os
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from noughts.games.lines.board import Board
from noughts.games.lines.solver import Solver
from noughts.games.positions import parse_positions

SETS = ["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3"]
CONNECT_FOUR = Board.model_validate("connect4")


class Run(NamedTuple):
    values: np.ndarray
    seconds: float
    nodes: int

    def __str__(self):
        count = len(self.values)
        return f"{self.seconds / count * 1e6:>13,.1f} {self.nodes / count:>12,.0f}"


def ours(games):
    solver, boards = Solver(CONNECT_FOUR), parse_positions(games, CONNECT_FOUR).boards
    began = time.process_time()
    values = solver.values(boards)
    return Run(values, time.process_time() - began, solver.nodes)


def bitbully(games):
    from bitbully.bitbully_core import BitBullyCore, BoardCore

    solver, boards = BitBullyCore(), [BoardCore() for _ in games]
    for board, game in zip(boards, games, strict=True):
        board.setBoard([int(column) - 1 for column in game])
    began = time.process_time()
    scores = [solver.negamax(board, -1, 1, 0) for board in boards]
    return Run(np.sign(scores), time.process_time() - began, solver.getNodeCounter())


def pons(folder, hard):
    sides = [ours, bitbully] if find_spec("bitbully") else [ours]
    print("Per position. The target is to be as fast as BitBully, and the goal twice as fast.")
    print(f"set   positions {'noughts µs':>13} {'nodes':>12} {'BitBully µs':>13} {'nodes':>12}")
    for name in SETS:
        lines = (folder / f"{name}.txt").read_text().splitlines()
        games, scores = zip(
            *map(str.split, lines[: hard if name == "L1_R3" else None]), strict=True
        )
        runs = [side(games) for side in sides]
        for side, run in zip(sides, runs, strict=True):
            if list(run.values) != list(np.sign(list(map(int, scores)))):
                raise SystemExit(f"{side.__name__}: a sign in {name} is wrong")
        ratios = [f"{run.seconds / runs[0].seconds:5.1f} times as fast" for run in runs[1:]]
        print(f"{name} {len(games):>9}", *runs, *ratios, flush=True)
    print("Every sign is right.")


def empty_board(text):
    board = Board.model_validate(text)
    solver, began = Solver(board), time.process_time()
    (value,) = solver.values(np.zeros((1, board.squares), dtype=np.int8))
    return value, time.process_time() - began, solver.nodes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", help="where Pons's sets are")
    parser.add_argument("--hard", type=int, default=30, help="how many positions of L1_R3")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    print(f"Compiling, or loading compiled code: {empty_board('3x3x3')[1]:.1f} s")
    for text, target in (("5x5x4", "0, in under 35 s"), ("connect4", "1")):
        value, seconds, nodes = empty_board(text)
        print(f"{text}, empty: value {value} in {seconds:.2f} s and {nodes:,} nodes ({target})")
    if arguments.folder:
        pons(arguments.folder, arguments.hard)


if __name__ == "__main__":
    main()
