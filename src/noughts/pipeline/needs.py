"""The memory and time that rules declare, and how the seeds of a study are shared among jobs.

These are generous estimates, from the figures in docs/reference/performance.md.
"""

import re
from math import ceil
from pathlib import Path

from noughts.core.game import Game
from noughts.core.graph import graph_of
from noughts.games.lines.board import Board
from noughts.games.lines.listing import estimated_positions
from noughts.learning.method import Method
from noughts.learning.study import fine_grid

_SECONDS = 10  # of work in a job, where that is possible: enough to be worth sending to a cluster
_MOST_SEEDS, _MOST_BATCHES = 50, 20  # the second wins


def is_large(game: Game) -> bool:
    """Return whether its jobs need so much memory that each should have a process to itself."""
    return not game.has_graph or _positions(game) > 500_000


def _positions(game: Game) -> int:
    return estimated_positions(game) if isinstance(game, Board) else len(graph_of(game).code)


def memory_mb(game: Game) -> int:
    if not game.has_graph:
        return 1000 if game.actions <= 25 else 3000
    return ceil(500 + 350e-6 * _positions(game))


def seconds(game: Game, games: int = 0, proofs: int = 1, learner: Method | None = None) -> float:
    if not game.has_graph:
        return games * 5 * (learner.seconds_per_game if learner else 0) + proofs * 120
    per_game = (learner.seconds_per_game if learner else 3e-7) * (10 if is_large(game) else 1)
    return (games * per_game + proofs * 5e-7 * _positions(game)) * (1 if game.is_layered else 10)


def seconds_per_seed(game: Game, learner: Method, episodes: int) -> float:
    return seconds(game, episodes, len(fine_grid(episodes)) // 10 + 1, learner)


def minutes(seconds: float) -> int:
    """A time limit with room to spare."""
    return ceil(5 + 10 * seconds / 60)


def is_quick(seconds: float) -> bool:
    """Whether a job would be over sooner than a cluster could start it."""
    return seconds < 3.1


def batch_size(seeds: int, seconds_each: float) -> int:
    return max(min(_MOST_SEEDS, int(_SECONDS / seconds_each)), -(-seeds // _MOST_BATCHES))


def saved_batches(folder: Path) -> list[tuple[int, int]]:
    """The first and last seed of each."""
    names = (re.fullmatch(r"(\d+)-(\d+)", file.stem) for file in folder.glob("*.npz"))
    return [(int(name[1]), int(name[2])) for name in names if name]


def batch_files(folder: Path, seeds: range, size: int) -> list[str]:
    """Files that cover the seeds: those already in `folder`, and new ones for the rest."""
    done = saved_batches(folder)
    files, seed = [], seeds.start
    while seed < seeds.stop:
        next_done = min((first for first, _ in done if first > seed), default=seeds.stop)
        new = seed, min(seed + size, next_done, seeds.stop) - 1
        first, last = min((span for span in done if span[0] <= seed <= span[1]), default=new)
        files.append(str(folder / f"{first}-{last}.npz"))
        seed = last + 1
    return files
