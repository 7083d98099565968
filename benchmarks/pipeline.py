"""The pipeline's own time and memory: `./run python benchmarks/pipeline.py [PART...]`.

The parts are cold, growth, cores and boards. Every run is in a new, empty folder. A job's
processor time and peak memory are read from its log.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from noughts.game.board import SEATS, Board
from noughts.game.graph import build_graph
from noughts.game.solver import minimax
from noughts.judging.matches import stat_sheet
from noughts.judging.proof import prove
from noughts.learning.catalog import make_learner, presets
from noughts.learning.training import Training
from noughts.players.catalog import player

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
USED = re.compile(r"used ([\d.]+) s of processor time and (\d+) MB")


class Folder:
    """A place to run in. If `cold`, no machine code or font list has been cached either."""

    def __init__(self, cold=False):
        self._temporary = tempfile.TemporaryDirectory()
        self.path = Path(self._temporary.name)
        caches = {"NUMBA_CACHE_DIR": self.path / "numba", "MPLCONFIGDIR": self.path / "fonts"}
        self._environment = os.environ | (caches if cold else {})

    def seconds(self, *arguments):
        command = [sys.executable, "-m", "noughts", *arguments]
        options = {"cwd": self.path, "env": self._environment, "capture_output": True}
        return timed(lambda: subprocess.run(command, check=True, **options))

    def jobs(self):
        rows = []
        for log in self.path.glob("results/**/*.log"):
            rule = Path(log.parts[log.parts.index("logs") + 1]).stem
            rows.append((rule, *map(float, USED.search(log.read_text()).groups())))
        return pd.DataFrame(rows, columns=["rule", "seconds", "mb"])

    def by_rule(self):
        totals = {"jobs": ("mb", "size"), "seconds": ("seconds", "sum"), "peak MB": ("mb", "max")}
        return self.jobs().groupby("rule").agg(**totals).sort_values("seconds", ascending=False)


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cold():
    quick = Folder(cold=True)
    print(f"simulation and training: {quick.seconds('run', 'simulation', 'training'):.1f} s")
    print(f"then the tournament: {quick.seconds('run', 'tournament'):.1f} s")

    whole, before = Folder(cold=True), children_seconds()
    print(f"everything: {whole.seconds('run'):.1f} s")
    outside_jobs = children_seconds() - before - whole.jobs()["seconds"].sum()
    print(whole.by_rule().to_string(), f"\nSnakemake itself: {outside_jobs:.1f} s")
    for command in ("run", "--help", "verify checkpoint:400000"):
        print(f"then {command}: {min(whole.seconds(*command.split()) for _ in range(3)):.2f} s")


def growth():
    Folder().seconds("run", "--config", "episodes=1", "study.seeds=1")  # fill the compiler's cache
    for target, rule, setting, sizes in (
        ("training", "train", "episodes", (4 * 10**5, 4 * 10**6, 4 * 10**7, 4 * 10**8)),
        ("simulation", "simulate", "random_games", (10**6, 10**7, 10**8, 10**9)),
        ("study", "seeds", "study.seeds", (100, 1000)),
    ):
        for size in sizes:
            folder = Folder()
            settings = [f"{setting}={size}", "study.learners=published"]
            seconds = folder.seconds("run", target, "--config", *settings)
            rules = folder.by_rule()
            print(
                f"{setting} {size:,}: {seconds:.1f} s; peak {rules['peak MB'][rule]:.0f} MB in "
                f"{rule}, {rules['peak MB'].max():.0f} MB in any job"
            )


def cores():
    Folder().seconds("run", "study", "--config", "study.seeds=1")
    one, two = (Folder().seconds("run", "study", "--cores", count) for count in "12")
    print(f"the study: {one:.0f} s on one core, {two:.0f} s on two, {one / two:.2f} times as fast")


def boards():
    for name in ("3x4", "4x4"):
        folder = Folder(cold=True)
        seconds = folder.seconds("run", "--configfile", EXAMPLES / f"{name}.yaml")
        print(f"examples/{name}.yaml: {seconds:.0f} s\n{folder.by_rule().to_string()}")
        sizes = sorted(file.stat().st_size for file in folder.path.glob("**/train/*/*.npz"))
        print(f"checkpoints: {sizes[0]:,} to {sizes[-1]:,} bytes")

    kernels(Board())
    kernels(Board(rows=4, columns=4, line=4))


def kernels(board):
    """The library alone, on one core, once its machine code is loaded."""
    graph = build_graph(board)
    value, random, heuristic = minimax(graph), player("random", graph), player("heuristic", graph)
    training = Training(graph, make_learner(presets()["published"]), seed=1)
    for name, work in {
        "build and solve": lambda: minimax(build_graph(board)),
        "prove random, both seats": lambda: [prove(graph, value, random.policy, s) for s in SEATS],
        "1,000,000 training games": lambda: training.advance_to(training.episodes + 10**6),
        "a match of 1,000,000 games": lambda: stat_sheet(random, heuristic, 10**6, seed=1),
    }.items():
        print(f"{board}, {name}: {min(timed(work) for _ in range(3)):.4f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cold, growth, cores, boards)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(f"error: no such part. Choose from: {', '.join(parts)}.")
    sys.stdout.reconfigure(line_buffering=True)
    for name in sys.argv[1:] or parts:
        print(f"\n== {name}")
        parts[name]()
