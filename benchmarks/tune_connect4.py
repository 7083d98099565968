"""Choose the settings of examples/connect4.yaml: `./run python benchmarks/tune_connect4.py [N...]`.

Each candidate, or those with these numbers, trains with no solver until it is proved, on a core of
its own. The seed is one that the experiment doesn't use. The config takes `habit` and `discount`
from the smallest proof. It freezes at the later count, since the last candidate shows that a
network which is frozen before its first complete walk may never get one.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Queue

from noughts.agents.corrections import walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines.board import Board
from noughts.learning.catalog import make_learner
from noughts.learning.method import agent_of
from noughts.learning.training import Training

SEED, MOST_GAMES = 1001, 4_800_000
ALL = {"method": "n-tuple", "starts": "refuted", "until_proved": True}
CANDIDATES = [
    {"habit": 0.06, "freeze_after": 1_200_000},
    {"habit": 0.06, "freeze_after": 1_200_000, "starts_every": 600_000, "discount": 0.98},
    {"habit": 0.06, "freeze_after": 800_000, "surprise": 0.15},
    {"habit": 0.06, "freeze_after": 800_000, "discount": 0.98},
    {"habit": 0.09, "freeze_after": 800_000},
]


def trial(settings):
    for board, games in (("5x5x4+gravity", 20_000), ("connect4", MOST_GAMES)):  # first, to compile
        changes = {"starts_every": 10_000} if games < MOST_GAMES else {}
        run = Training(Board.model_validate(board), make_learner(ALL | settings | changes), SEED)
        began = time.process_time()
        run.advance_to(games)
    seconds, proof = time.process_time() - began, walk_seat(agent_of(run.model), "X", 1, Effort())
    outcome = f"proved in {proof.positions:,} positions" if proof.is_complete else "not proved"
    print(f"{settings}: {outcome}, after {run.played:,} games and {seconds:.0f} s", flush=True)


def take_a_core(cores):
    os.sched_setaffinity(0, {cores.get()})


if __name__ == "__main__":
    cores, free = os.sched_getaffinity(0), Queue()
    for core in cores:
        free.put(core)
    chosen = [CANDIDATES[int(number) - 1] for number in sys.argv[1:]] or CANDIDATES
    with ProcessPoolExecutor(len(cores), initializer=take_a_core, initargs=(free,)) as pool:
        list(pool.map(trial, chosen))
