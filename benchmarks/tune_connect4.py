"""Choose the settings of examples/connect4.yaml: `./run python benchmarks/tune_connect4.py [N...]`.

Each candidate, or those with these numbers, trains with no solver until it is proved, on a core of
its own. The seeds are ones that the experiment doesn't use. Every candidate plays plainly at first:
a young network often expects a draw, and walks that try to prove one keep it from finding the win.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import Queue

from noughts.agents.corrections import walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines.board import Board
from noughts.learning.catalog import make_learner
from noughts.learning.method import agent_of
from noughts.learning.training import Training

SEEDS, MOST_GAMES = (1001, 1004), 4_800_000
ALL = {"method": "n-tuple", "habit": 0.2, "starts": "refuted", "until_proved": True}
CANDIDATES = [
    {"starts_after": 1_200_000, "freeze_after": 1_600_000},
    {"starts_after": 1_200_000, "freeze_after": 1_200_000},
    {"starts_after": 800_000, "freeze_after": 1_200_000},
]


def trial(settings, seed):
    for board, games in (("5x5x4+gravity", 20_000), ("connect4", MOST_GAMES)):  # first, to compile
        changes = {"starts_after": 0, "starts_every": 10_000} if games < MOST_GAMES else {}
        run = Training(Board.model_validate(board), make_learner(ALL | settings | changes), seed)
        began = time.process_time()
        run.advance_to(games)
    seconds, proof = time.process_time() - began, walk_seat(agent_of(run.model), "X", 1, Effort())
    outcome = f"proved in {proof.positions:,} positions" if proof.is_complete else "not proved"
    took = f"after {run.played:,} games and {seconds:.0f} s"
    print(f"{settings}, seed {seed}: {outcome}, {took}", flush=True)


def take_a_core(cores):
    os.sched_setaffinity(0, {cores.get()})


if __name__ == "__main__":
    cores, free = os.sched_getaffinity(0), Queue()
    for core in cores:
        free.put(core)
    chosen = [CANDIDATES[int(number) - 1] for number in sys.argv[1:]] or CANDIDATES
    with ProcessPoolExecutor(len(cores), initializer=take_a_core, initargs=(free,)) as pool:
        list(pool.map(trial, *zip(*product(chosen, SEEDS), strict=True)))
