"""Random games: ours, and the replay of the post's."""

from pathlib import Path
from typing import Any

import numpy as np

from noughts.game.graph import Graph
from noughts.judging import random_games
from noughts.learning.grids import fine_grid
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.randomness import stream
from noughts.replication.r_replay import replay_post
from noughts.support.arrays import Ints


def simulate(graph: MappedGraph, seed: int, games: int, runs: Path) -> None:
    """Play each variation, keeping the running counts to show them converge."""
    played = []
    for variation in random_games.VARIATIONS:
        rng = stream(seed, "simulate", variation, games)
        batches = np.diff(fine_grid(games)).tolist()
        counts = [random_games.play(graph, variation, batch, rng) for batch in batches]
        played.append(_run(graph, variation, "splitmix64", np.cumsum(counts, axis=0)))
    write_json(runs, played)


def replay(graph: MappedGraph, runs: Path) -> None:
    replayed = replay_post(graph).items()
    write_json(runs, [_run(graph, kind, "r", counts[None]) for (kind, _), counts in replayed])


def _run(graph: Graph, variation: str, generator: str, running: Ints) -> dict[str, Any]:
    return {
        "variation": variation,
        "generator": generator,
        "exact": random_games.exact_odds(graph, variation).tolist(),
        "running_counts": running.tolist(),
    }
