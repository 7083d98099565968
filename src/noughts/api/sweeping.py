"""Running a sweep."""

import os
import subprocess
import sys
from collections.abc import Mapping
from subprocess import DEVNULL, PIPE
from typing import Any

import numpy as np

from noughts.pipeline.config import frozen, load_settings
from noughts.reporting.csv_files import read_table
from noughts.reporting.study import Results
from noughts.support.errors import ERROR, InputError

OUTPUT = "results/sweep"


def sweep(
    learner: str,
    vary: Mapping[str, Any],
    *,
    seeds: int = 20,
    first_seed: int = 1,
    episodes: int = 100_000,
    board: str | None = None,
    output: str | os.PathLike[str] = OUTPUT,
) -> Results:
    """Run the pipeline's target `sweep` in the working folder, with its cache and config.yaml.

    `learner` is a name from `learners`, or `file.py:Class`.
    """
    grid = {name: _as_listed(values) for name, values in vary.items()}
    given: dict[str, Any] = {"output": os.fspath(output)} | ({"board": board} if board else {})
    if ".py:" in learner:
        name = learner.rpartition(":")[2]
        given["learners"], learner = {name: {"method": learner}}, name
    sizes = {"seeds": seeds, "first_seed": first_seed, "episodes": episodes}
    overrides = frozen(given | {"sweep": {"learner": learner, "vary": grid, **sizes}}, ["sweep"])
    tables = load_settings(overrides=overrides).folder / "tables"
    _run(["sweep", "--config", *(f"{key}={value}" for key, value in overrides.items())])
    names = ("sweep", "sweep_runs", "sweep_curves")
    return Results(*(read_table(tables / f"{name}.csv") for name in names))


def _as_listed(values: Any) -> Any:
    return list(values) if isinstance(values, np.ndarray | range) else values


def _run(arguments: list[str]) -> None:
    """In another process, since a run takes over the signals and holds a lock until it ends."""
    command = [sys.executable, "-P", "-m", "noughts", "run", *arguments]
    with subprocess.Popen(command, text=True, stdout=DEVNULL, stderr=PIPE) as run:
        assert run.stderr
        try:
            for line in run.stderr:
                if line.startswith(ERROR):
                    raise InputError((line + run.stderr.read()).removeprefix(ERROR).strip())
                print(line, end="", file=sys.stderr)  # where a notebook shows it
            run.wait()
        finally:
            run.terminate()
    if run.returncode:
        raise RuntimeError(f"the sweep ended with status {run.returncode}.")
