"""Train up to one checkpoint."""

from pathlib import Path

from noughts.games.lines.board import Board
from noughts.learning.checkpoint import load_checkpoint, save_checkpoint
from noughts.learning.method import Method
from noughts.learning.training import Training
from noughts.pipeline.jobs.graph import map_graph


def train(
    board: Board,
    learner: Method,
    seed: int,
    episodes: int,
    previous: list[Path],
    checkpoint: Path,
    graph: Path | None = None,
) -> str:
    mapped = map_graph(graph) if graph else None
    if previous:
        run = load_checkpoint(previous[0], mapped, learner)
    else:
        run = Training(mapped or board, learner, seed)
    start = run.episodes
    run.advance_to(episodes)
    save_checkpoint(run, checkpoint)
    return f"training from episode {start} to {episodes}"
