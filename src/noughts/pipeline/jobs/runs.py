"""One learner's runs on a batch of seeds, for a study or a sweep."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from noughts.learning.grids import fine_grid
from noughts.learning.method import Method
from noughts.learning.study import study_runs
from noughts.pipeline.jobs.graph import map_graph
from noughts.support.arrays import Records
from noughts.support.errors import Said
from noughts.support.files import write_arrays


def seeds(
    graph: Path,
    learner: Method,
    episodes: int,
    in_full_at: Collection[int],
    first: int,
    last: int,
    batch: Path,
) -> str:
    wanted = range(first, last + 1)
    runs = study_runs(map_graph(graph), learner, wanted, fine_grid(episodes), in_full_at)
    write_arrays(batch, {"runs": runs})
    return Said(f"running seeds {first} to {last}")


def read_runs(batches: list[Path], folder: str, wanted: range) -> Records:
    """The runs in those of the batches that lie in one folder. These may hold other seeds too."""
    runs = np.concatenate([np.load(file)["runs"] for file in batches if file.parent.name == folder])
    found, places = np.unique(runs["seed"][:, 0], return_index=True)
    return runs[places[(wanted.start <= found) & (found < wanted.stop)]]
