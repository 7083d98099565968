import os
import shutil
import signal
import subprocess
import sys
import time

from noughts.learning.catalog import make_learner, presets
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.training import Training

from helpers import COMMAND, ROOT, assert_refused, noughts


def modified(project):
    files = [path for path in project.results.rglob("*") if path.is_file()]
    return {
        path: path.stat().st_mtime_ns for path in files if path.name not in ("lock", "outdated")
    }


def test_a_second_run_does_nothing_even_without_snakemakes_records(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    shutil.rmtree(finished.results / "logs")
    before = modified(finished)
    assert "Everything was up to date" in finished.run("--config", "episodes=2e2").stdout
    assert modified(finished) == before


def test_after_sigkill_the_same_command_on_one_core_gives_the_same_bytes(fresh, reference):
    command = [*COMMAND, "run", "--cores", "1"]
    with subprocess.Popen(command, cwd=fresh.folder, start_new_session=True) as first:
        while not list(fresh.results.glob("logs/train/*/100.log")):
            assert first.poll() is None
            time.sleep(0.02)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            assert_refused(noughts("run", cwd=fresh.folder), "another run")
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    fresh.run("--cores", 1)
    assert fresh.tables() == reference.tables()
    for name in ("README.md", "figures/suboptimal.png", "site/index.html"):
        assert (fresh.results / name).read_bytes() == (reference.results / name).read_bytes()


def test_a_new_seed_changes_the_results_and_the_old_one_restores_them(finished, reference):
    finished.run_tables("seed=7")
    assert finished.trained() == [(0, 0), (0, 100), (100, 200)]
    assert finished.tables()["checkpoints.csv"] != reference.tables()["checkpoints.csv"]
    finished.run_tables()
    assert (finished.trained(), finished.tables()) == ([], reference.tables())


def test_another_output_shares_the_cache(finished, reference):
    finished.run("training", "--config", "output=other run", "episodes=100")
    assert finished.trained() == []
    assert finished.tables() == reference.tables()
    beside = finished.tables("other run")["checkpoints.csv"]
    assert beside.splitlines() == reference.tables()["checkpoints.csv"].splitlines()[:-1]
    assert finished.would_run() == set()


def test_changing_episodes_trains_only_the_difference(finished, graph, tmp_path):
    finished.run_tables("episodes=330")
    assert finished.trained() == [(200, 330)]
    finished.run_tables("episodes=450")  # 330 is no checkpoint of this run, but it is cached
    assert finished.trained() == [(330, 400), (400, 450)]
    finished.run_tables("episodes=150")
    assert finished.trained() == [(100, 150)]
    assert "train" not in finished.would_run("--config", "episodes=450")

    uninterrupted = Training(graph, make_learner(presets()["published"]), 23)
    uninterrupted.advance_to(450)
    save_checkpoint(uninterrupted, tmp_path / "whole.npz")
    assert finished.checkpoint(450).read_bytes() == (tmp_path / "whole.npz").read_bytes()


def test_a_new_checkpoint_in_the_middle_retrains_none_after_it(finished):
    finished.run_tables("checkpoints=[0, 50, 100]")
    assert finished.trained() == [(0, 50)]


def test_each_setting_reruns_only_what_stands_on_it(finished):
    rules = finished.would_run("--config", "opponents=[cpu2]")
    assert "evaluate" in rules
    assert not rules & {"train", "verify", "simulate", "round_robin", "seeds"}
    rules = finished.would_run("--config", "learners.published.draw_reward=0.5")
    assert {"train", "seeds"} <= rules
    assert "simulate" not in rules
    rules = finished.would_run("--config", "seed=1", "episodes=900")
    assert not rules & {"seeds", "study_tables", "study_figures"}


def test_a_figures_code_redraws_and_a_learners_code_retrains(finished):
    finished.edit_code("learning/methods/td.py", "_NONE = -1", "_NONE = -2")  # not in use
    assert finished.would_run() == set()
    finished.edit_code("reporting/figures/training.py", "lw=1.3", "lw=2")
    assert "training_figures" in (rules := finished.would_run())
    assert all(rule.endswith("_figures") or rule in ("summary", "all") for rule in rules)

    # The edit is to a helper in another file, which numba's own cache would not notice.
    before = finished.tables()["checkpoints.csv"]
    finished.edit_code("learning/choices.py", "start + (end - start) *", "0.9 + 0 *")
    finished.run_tables()
    assert finished.trained() == [(0, 0), (0, 100), (100, 200)]
    assert finished.tables()["checkpoints.csv"] != before


def test_a_fresh_clone_does_not_trust_its_committed_results(fresh, reference):
    shutil.copytree(reference.results, fresh.results, ignore=shutil.ignore_patterns("cache"))
    for table in fresh.results.glob("tables/*"):
        os.utime(table, (time.time() + 3600,) * 2)
    fresh.run("results/tables/random_games.csv", "--config", "seed=7")
    assert fresh.tables()["random_games.csv"] != reference.tables()["random_games.csv"]


def test_damaged_files_are_rebuilt_and_never_trusted(finished, reference):
    first, middle, last = map(finished.checkpoint, (0, 100, 200))
    shutil.copy(first, middle)  # whole, but not what its name says
    last.write_bytes(last.read_bytes()[:500])
    next(finished.results.glob("cache/verify/*/100.json")).write_text("{")
    (finished.results / "tables/opponents.csv").write_text("edited")
    assert_refused(noughts("verify", "checkpoint:200", cwd=finished.folder), "damaged")
    finished.run("training")
    assert finished.trained() == [(0, 100), (100, 200)]
    assert last.read_bytes() == reference.checkpoint(200).read_bytes()
    assert load_checkpoint(middle).episodes == 100
    assert finished.tables() == reference.tables()


def test_plain_snakemake_works_and_bad_settings_leave_the_results(finished):
    def snakemake(*arguments):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *arguments]
        return subprocess.run(command, cwd=finished.folder, capture_output=True, text=True)

    before = modified(finished)
    assert "Nothing to be done" in snakemake("--config", "episodes=2e2").stderr
    refused = snakemake("--config", "episodes=-1")
    assert refused.returncode == 2
    assert refused.stderr.splitlines()[-1] == "error: episodes: must be at least 0, not -1."
    assert modified(finished) == before
