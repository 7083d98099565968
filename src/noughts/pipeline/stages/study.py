"""One batch of a study's seeds."""

from pathlib import Path

from noughts.learning.grids import fine_grid
from noughts.learning.study import study_runs
from noughts.pipeline.stages.arguments import AnyLearner, MappedGraph
from noughts.support.files import write_arrays


def seeds(
    graph: MappedGraph, learner: AnyLearner, episodes: int, first: int, last: int, batch: Path
) -> None:
    print(f"running seeds {first} to {last}")
    runs = study_runs(graph, learner, range(first, last + 1), fine_grid(episodes))
    write_arrays(batch, {"runs": runs})
