"""Train up to one checkpoint."""

from pathlib import Path

from noughts.games.catalog import GameSettings
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.method import Method
from noughts.learning.training import Training
from noughts.pipeline.jobs.graph import opened


def train(
    board: GameSettings,
    learner: Method,
    seed: int,
    episodes: int,
    graph: Path,
    previous: list[Path],
    checkpoint: Path,
) -> str:
    game = opened(board, graph)
    run = load_checkpoint(previous[0], game, learner) if previous else Training(game, learner, seed)
    start = run.episodes
    run.advance_to(episodes)
    save_checkpoint(run, checkpoint)
    return f"training from episode {start} to {episodes}"
