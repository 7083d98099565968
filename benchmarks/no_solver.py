"""Proofs with no solver, from nothing, beside an earlier checkout. Times leave out compiling.

python benchmarks/no_solver.py connect4        to a certificate, and to no corrections
python benchmarks/no_solver.py qubic           to a certificate
python benchmarks/no_solver.py walk            the champion's proof, on one core and on all
python benchmarks/no_solver.py earlier FOLDER  that checkout's repair, and both checkers
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import noughts
from noughts import checker
from noughts.agents.corrections import walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines.board import Board
from noughts.learning.checkpoint import save_checkpoint
from noughts.learning.training import Training
from noughts.pipeline.config import load_settings

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
REPAIR = """
import time, noughts
repair = {"starts": "mistakes", "until_proved": True}
noughts.train("n-tuple", board="5x5x4+gravity", episodes=20_000, **repair)
began = time.perf_counter()
noughts.train("n-tuple", board="connect4", episodes=8_000_000, seed=1, **repair)
print(f"Its repair with the solver, to no corrections: {time.perf_counter() - began:.0f} s")
"""


def timed(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def python(*words, **options):
    return timed(subprocess.run, [sys.executable, *map(str, words)], check=True, **options)


def certify(agent, board):
    words = "verify", agent, "--board", board, "--seat", "X", "--certificate", "proof.txt.gz"
    return python("-m", "noughts", *words, stdout=subprocess.DEVNULL)


def start(name, **changes):
    settings = load_settings([EXAMPLES / f"{name}.yaml"])
    noughts.train("n-tuple", board="5x5x4+gravity", episodes=20_000, starts="refuted")  # to compile
    learner = settings.learners[settings.learner].model_copy(update=changes)
    return Training(Board.model_validate(name), learner, settings.seed)


def to_a_certificate(name, games, **changes):
    run = start(name, **changes)
    training = timed(run.advance_to, games)
    save_checkpoint(run, Path("checkpoint.npz"))
    proving = certify("checkpoint.npz+corrections", name)
    print(f"To a certificate: {training:.0f} s for {games:,} games, and {proving:.0f} s to prove")


def connect4():
    # Where corrections are allowed, plain self-play and a single walk are enough.
    to_a_certificate("connect4", 1_600_000, starts_after=1_600_000, freeze_after=None)
    run = start("connect4")
    print(f"To no corrections: {timed(run.advance_to, 8_000_000):.0f} s, for {run.played:,} games")


def qubic():
    to_a_certificate("qubic", 100_000)
    print(f"The checker: {python(checker.__file__, 'proof.txt.gz'):.0f} s")


def walk():
    agent, cores = noughts.load("champion", board="connect4"), sorted(os.sched_getaffinity(0))
    walk_seat(agent, "X", 1, Effort(compiled_questions=1000))  # to compile
    for some in (cores[:1], cores):
        os.sched_setaffinity(0, some)
        print(f"Cores {some}: {timed(walk_seat, agent, 'X', 1, Effort()):.1f} s")


def earlier(folder):
    print(f"Writing the champion's certificate: {certify('champion', 'connect4'):.0f} s")
    with ThreadPoolExecutor(1) as beside:  # each of these uses one core
        repair = beside.submit(
            python, "-c", REPAIR, env=os.environ | {"PYTHONPATH": f"{folder}/src"}
        )
        for file in (checker.__file__, folder / "src/noughts/checker.py"):
            print(f"{file}: {python(file, 'proof.txt.gz'):.0f} s")
        repair.result()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    tasks = {task.__name__: task for task in (connect4, qubic, walk, earlier)}
    folders = [Path(word).resolve() for word in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        tasks[sys.argv[1]](*folders)
    kinds = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    print(f"Largest process: {max(resource.getrusage(k).ru_maxrss for k in kinds) >> 10:,} MB")
