"""The n-tuple learner beside its targets, on one core. Times leave out compiling.

python benchmarks/connect4.py proofs              5×5 and 5×6, repaired with no solver until proved
python benchmarks/connect4.py pons FOLDER         mistakes in Pascal Pons's six sets
python benchmarks/connect4.py speed [PROGRAM]     games and positions a second

PROGRAM is another implementation to compare with. Given a number of games, it trains, walks, and
prints lines such as `games_per_second 12000` and `positions_per_second 900000`.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from noughts.agents.corrections import walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines.board import Board
from noughts.games.lines.solver import Solver
from noughts.games.positions import parse_positions
from noughts.learning.catalog import make_learner
from noughts.learning.method import agent_of, searching_agent
from noughts.learning.training import Training

REPAIR = {"starts": "refuted", "until_proved": True}
MOST_GAMES = 6_000_000
# Published: its mistakes in %, with its search, as read off a plot in its tutorial.
ALPHAZERO_JL = {"L3_R1": 0, "L2_R1": 0, "L1_R1": 0, "L2_R2": 2.8, "L1_R2": 2.1, "L1_R3": 7.5}


def start(board, seed=1, **settings):
    learner = make_learner({"method": "n-tuple", **settings})
    return Training(Board.model_validate(board), learner, seed)


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def compile_it():
    start("5x5x4+gravity", seed=0, starts_every=100, **REPAIR).advance_to(200)


def proofs():
    compile_it()
    for board, seeds in (("5x5x4+gravity", 10), ("5x6x4+gravity", 5)):
        print(f"{board}, both seats, in at most {MOST_GAMES:,} games")
        for seed in range(1, seeds + 1):
            run, began = start(board, seed, **REPAIR), time.process_time()
            run.advance_to(MOST_GAMES)
            seconds, is_proved = time.process_time() - began, run.played < run.episodes
            outcome = f"proved, with value {run.proved_value}" if is_proved else "NOT proved"
            table = f"{run.model.table.size[0]:,} positions in its table"
            print(f"  seed {seed}: {outcome}, {run.played:,} games, {seconds:.0f} s, {table}")


def mistakes_in(agent, lines, solver):
    """The chance of a mistake in each position. In a lost one there is none to make."""
    games, scores = zip(*map(str.split, lines), strict=True)
    boards, values = parse_positions(games, agent.game).boards, np.sign(list(map(int, scores)))
    chances = agent.answer(boards) * (values >= 0)[:, None]
    rows, squares = np.nonzero(chances)
    children = agent.game.after(boards[rows], squares)
    is_wrong = solver.reaches(children, 1 - values[rows], 1 << 60) == 1
    return np.bincount(rows, chances[rows, squares] * is_wrong, len(boards))


def pons(folder, minutes, hard):
    compile_it()
    run, began = start("connect4"), time.process_time()
    while time.process_time() < began + 60 * minutes - 1:
        run.advance_to(run.episodes + 10_000)
    print(f"After {run.played:,} games with no repair, mistakes in %:")
    print("set   positions  lookahead  +search:8  AlphaZero.jl (published)")
    agents, solver = (agent_of(run.model), searching_agent(run.model, "", 8)), Solver(run.game)
    for name, published in ALPHAZERO_JL.items():
        lines = (folder / f"{name}.txt").read_text().splitlines()
        lines = lines[:hard] if name == "L1_R3" else lines
        rates = [f"{100 * mistakes_in(agent, lines, solver).mean():10.1f}" for agent in agents]
        print(f"{name} {len(lines):>9}", *rates, f"{published:13.1f}")


def speed(program, games=400_000):
    compile_it()
    run = start("connect4")
    _, training = timed(run.advance_to, games)
    walk, walking = timed(walk_seat, agent_of(run.model), "X", 1, Effort(), Solver(run.game))
    ours = {
        "games_per_second": games / training,
        "positions": walk.positions,
        "corrections": walk.corrections,
        "positions_per_second": walk.positions / walking,
    }
    printed = subprocess.check_output([program.resolve(), str(games)], text=True) if program else ""
    theirs = {name: float(number) for name, number in map(str.split, printed.splitlines())}
    for name, number in ours.items():
        beside = f"beside {theirs[name]:,.0f}: {number / theirs[name]:.2f}×" if theirs else ""
        print(f"{name}: {number:,.0f}", beside)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks = parser.add_subparsers(dest="task", required=True)
    tasks.add_parser("proofs")
    tasks.add_parser("speed").add_argument("program", type=Path, nargs="?")
    sets = tasks.add_parser("pons")
    sets.add_argument("folder", type=Path, help="it holds L3_R1.txt and so on")
    sets.add_argument("--minutes", type=float, default=10, help="of training")
    sets.add_argument("--hard", type=int, default=200, help="how many positions of L1_R3")
    arguments = vars(parser.parse_args())
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    sys.stdout.reconfigure(line_buffering=True)
    task = {each.__name__: each for each in (proofs, pons, speed)}
    task[arguments.pop("task")](**arguments)


if __name__ == "__main__":
    main()
