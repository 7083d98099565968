"""The positions over which `mistake_rate` is taken, solved once for all runs on a board."""

from pathlib import Path

import numpy as np

from noughts.games.lines.board import Board
from noughts.judging.measures import SolvedPositions, listed_positions, solved_positions
from noughts.pipeline.jobs.graph import map_graph
from noughts.support.files import write_arrays


def solve_positions(board: Board, solved: Path, graph: Path | None = None) -> str:
    found = listed_positions(map_graph(graph)) if graph else solved_positions(board)
    write_arrays(solved, {name: np.asarray(part) for name, part in found._asdict().items()})
    return f"solved {len(found.boards)} positions"


def read_solved(path: Path) -> SolvedPositions:
    with np.load(path) as file:
        return SolvedPositions(file["boards"], file["keeps"], bool(file["is_sample"]))
