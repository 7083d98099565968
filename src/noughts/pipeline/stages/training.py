"""Train up to one checkpoint."""

from pathlib import Path

from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.training import Training
from noughts.pipeline.stages.arguments import AnyLearner, MappedGraph


def train(
    graph: MappedGraph,
    learner: AnyLearner,
    seed: int,
    episodes: int,
    previous: list[Path],
    checkpoint: Path,
) -> None:
    training = load_checkpoint(previous[0], graph) if previous else Training(graph, learner, seed)
    print(f"training from episode {training.episodes} to {episodes}")
    training.advance_to(episodes)
    save_checkpoint(training, checkpoint)
