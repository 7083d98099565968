"""Random games: ours, and the replay of the post's."""

from pathlib import Path
from typing import Any

import numpy as np

from noughts.core.graph import Graph
from noughts.games.catalog import GameSettings
from noughts.games.lines.board import STANDARD
from noughts.judging import random_games
from noughts.learning.study import fine_grid
from noughts.pipeline.jobs.graph import open_graph
from noughts.randomness import stream
from noughts.replication.reruns import replay_post
from noughts.support.arrays import Ints
from noughts.support.files import write_json


def simulate(board: GameSettings, graph: Path, seed: int, games: int, runs: Path) -> None:
    """Play each variation, keeping the running counts to show them converge."""
    game, played = open_graph(board, graph), []
    for variation in random_games.variations(game.game):
        rng = stream(seed, "simulate", variation, games)
        batches = np.diff(fine_grid(games)).tolist()
        counts = [random_games.play(game, variation, batch, rng) for batch in batches]
        played.append(_run(game, variation, "splitmix64", np.cumsum(counts, axis=0)))
    write_json(runs, played)


def replay(graph: Path, runs: Path) -> None:
    game = open_graph(STANDARD, graph)
    replayed = replay_post(game).items()
    write_json(runs, [_run(game, kind, "r", counts[None]) for (kind, _), counts in replayed])


def _run(game: Graph, variation: str, generator: str, running: Ints) -> dict[str, Any]:
    return {
        "variation": variation,
        "generator": generator,
        "exact": random_games.exact_odds(game, variation).tolist(),
        "running_counts": running.tolist(),
    }
