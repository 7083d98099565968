"""The runs of the experiment on repair. Every network that a run passes through is judged."""

import time
from pathlib import Path

import numpy as np

from noughts.core.graph import graph_of
from noughts.games.lines.board import STANDARD
from noughts.learning.networks.model import NetworkMethod
from noughts.learning.study import study_runs
from noughts.learning.training import Training
from noughts.support.files import write_arrays


def repair_seeds(learner: NetworkMethod, episodes: int, first: int, last: int, batch: Path) -> None:
    grid = _updates(learner, episodes)
    runs = study_runs(graph_of(STANDARD), learner, range(first, last + 1), grid, in_full_at=grid)
    write_arrays(batch, {"runs": runs})


def repair_clock(learner: NetworkMethod, episodes: int, clock: Path) -> None:
    """The processor time that one run takes to each count, with its repair and no other judging."""
    grid, training = _updates(learner, episodes), Training(graph_of(STANDARD), learner, seed=1)
    training.advance_to(2 * learner.update_every)  # so that compiling isn't timed
    training.restart(1)
    started, seconds = time.thread_time(), []
    for games in grid:
        training.advance_to(games)
        seconds.append(time.thread_time() - started)
    write_arrays(clock, {"episodes": np.array(grid), "seconds": np.array(seconds)})


def _updates(learner: NetworkMethod, episodes: int) -> list[int]:
    return [*range(0, episodes, learner.update_every), episodes]
