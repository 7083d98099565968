"""The positions over which `mistake_rate` is taken, solved once for all runs of a game."""

from pathlib import Path

import numpy as np

from noughts.core.graph import Graph
from noughts.games.catalog import GameSettings
from noughts.judging.measures import SolvedPositions, listed_positions, solved_positions
from noughts.pipeline.jobs.graph import opened
from noughts.support.files import write_arrays


def solve_positions(board: GameSettings, graph: Path, solved: Path) -> str:
    game = opened(board, graph)
    found = listed_positions(game) if isinstance(game, Graph) else solved_positions(game)
    write_arrays(solved, {name: np.asarray(part) for name, part in found._asdict().items()})
    return f"solved {len(found.boards)} positions"


def read_solved(path: Path) -> SolvedPositions:
    with np.load(path) as file:
        return SolvedPositions(file["boards"], file["keeps"], bool(file["is_sample"]))
