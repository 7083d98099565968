"""Runs that are interrupted, or whose files change under them."""

import os
import signal

import psutil
import pytest

from helpers import ROOT, assert_refused, noughts

pytestmark = pytest.mark.slow
FOR_EVER = ["training", "--config", "episodes=1e10", "checkpoints=[0, 100, 1e10]"]
STUCK = """
    def train(self, start, stop):
        if stop > 100:
            open("stuck", "w").close()
            sum(range(10**15))  # which never lets go of Python's global lock
"""


def test_after_sigkill_the_same_command_on_one_core_gives_the_same_bytes(fresh, reference):
    with fresh.start("--cores", "1") as first:
        fresh.wait_for("results/cache/train/*/100.log", first)
        first.send_signal(signal.SIGSTOP)
        try:
            assert_refused(noughts("run", cwd=fresh.folder), "another run")
        finally:
            first.kill()
    fresh.run("--cores", 1)
    assert fresh.tables() == reference.tables()
    for name in ("README.md", "figures/suboptimal.png", "site/index.html"):
        assert (fresh.results / name).read_bytes() == (reference.results / name).read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_long_job_and_the_next_run_goes_on(fresh, number):
    with fresh.start(*FOR_EVER) as run:
        fresh.wait_for("results/cache/train/*/10000000000.log", run)
        run.send_signal(number)
        assert run.communicate(timeout=60)[1].endswith("will carry on from here.\n")
    assert run.returncode == 128 + number
    fresh.train()
    assert fresh.trained() == [(100, 200)]


def test_a_users_learner_ends_with_the_run_even_after_sigkill(fresh):
    code = (ROOT / "examples/sarsa.py").read_text("utf-8")
    fresh.write("stuck.py", f"{code}\n\nclass Stuck(Sarsa):{STUCK}")
    settings = ["learner=mine", "learners.mine.method=stuck.py:Stuck"]
    with fresh.start("training", "--config", *settings) as run:
        fresh.wait_for("stuck", run)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert children
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_an_edit_to_our_code_that_is_undone_leaves_nothing_stale(fresh, reference):
    source = fresh.own_source("learning/methods/monte_carlo.py")
    original, times = source.read_bytes(), source.stat()
    with fresh.start("training") as run:
        fresh.wait_for("results/cache/graph/*/job.log", run)
        fresh.edit_code("learning/methods/monte_carlo.py", "visits == 1", "visits <= 9")
        source.write_bytes(original)
        os.utime(source, ns=(times.st_atime_ns, times.st_mtime_ns))
        assert "monte_carlo.py changed during the run" in run.communicate()[1]
    assert run.returncode == 1
    fresh.train()
    assert fresh.tables()["checkpoints.csv"] == reference.tables()["checkpoints.csv"]


def test_an_agent_that_is_swapped_during_a_run_is_never_called_safe(fresh):
    beatable, safe = (noughts("export", name).stdout for name in ("heuristic", "perfect"))
    table = fresh.write("q.csv", beatable)
    arguments = ["agents", "--config", "agents={mine: q.csv}"]
    with fresh.start(*arguments) as run:
        fresh.wait_for("results/cache/lock", run)
        table.write_text(safe)
        assert "q.csv changed during the run" in run.communicate()[1]
    table.write_text(beatable)
    fresh.run(*arguments)
    assert fresh.table("agent_checkpoints")[0]["unbeatable"] == "false"
