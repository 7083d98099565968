import os
import re
import shutil
import subprocess
import time

import pytest
from filelock import FileLock

from helpers import COMMAND, ROOT, noughts, rows

SMALL = """\
episodes: 200
checkpoints: [0, 100]
opponents: [random]
random_games: [1000]
tournament: {players: [cpu1, cpu2, trained], games: 500}
study: {learners: [published], seeds: 3, episodes: 200}
"""


class Project:
    """A folder in which the real pipeline runs on small settings."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.env = {}

    def run(self, *arguments):
        for log in self.results.glob("cache/**/*.log") if "--dry-run" not in arguments else []:
            log.unlink()
        done = noughts("run", *arguments, cwd=self.folder, env=self.env)
        assert done.returncode == 0, done.stderr
        return done

    def train(self, *settings):
        return self.run("training", *(["--config", *settings] if settings else []))

    def start(self, *arguments):
        command, env = [*COMMAND, "run", *arguments], os.environ | self.env
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=env, start_new_session=True, **pipes)

    def wait_for(self, pattern, run):
        while not list(self.folder.glob(pattern)):
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.01)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def table(self, name, output="results"):
        return rows(self.folder / output / f"tables/{name}.csv")

    def snapshot(self):
        """Every file with its time, but for Snakemake's own logs."""
        files = [p for p in self.folder.rglob("*") if p.is_file() and ".snakemake" not in p.parts]
        return {path: path.stat().st_mtime_ns for path in files}

    def would_run(self, *arguments):
        done = self.run(*arguments, "--dry-run")
        return set(re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.M))

    def logged(self, pattern):
        """The pairs of numbers that the last run's jobs logged."""
        text = "".join(log.read_text() for log in self.results.glob("cache/**/*.log"))
        return sorted((int(start), int(stop)) for start, stop in re.findall(pattern, text))

    def trained(self):
        return self.logged(r"training from episode (\d+) to (\d+)")

    def tables(self, output="results"):
        return {f.name: f.read_bytes() for f in (self.folder / output / "tables").glob("*.csv")}

    def checkpoint(self, episodes):
        key = (self.results / "cache/latest-run").read_text()
        return self.results / f"cache/train/{key}/{episodes}.npz"

    def own_source(self, file):
        """A source file, in a copy of the code that only this project uses."""
        checkout = self.folder / "checkout{x}"
        if not checkout.exists():
            for part in ("src", "workflow", "profiles"):
                shutil.copytree(ROOT / part, checkout / part)
            shutil.copy(ROOT / "Snakefile", checkout)
            self.env["PYTHONPATH"] = str(checkout / "src")
        return checkout / "src/noughts" / file

    def edit_code(self, file, old, new):
        path = self.own_source(file)
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def new_project(folder):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(SMALL)
    return Project(folder)


@pytest.fixture
def fresh(tmp_path):
    return new_project(tmp_path / "a folder with spaces")


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """A finished run on two cores, which no test may change."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(shared / "reference.lock"):  # parallel workers build it once between them
        project, shown = new_project(shared / "reference"), shared / "reference.txt"
        if not shown.exists():
            shown.write_text(project.run("--cores", 2).stdout, "utf-8")
    project.shown = shown.read_text("utf-8")
    return project


@pytest.fixture
def finished(reference, tmp_path):
    return Project(shutil.copytree(reference.folder, tmp_path / "finished"))
