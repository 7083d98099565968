"""A board's graph in one file, which jobs map into memory and so share."""

from pathlib import Path

import numpy as np

from noughts.game.board import Board
from noughts.game.graph import Graph, build_graph

_ALIGNMENT = 64


def graph(board: Board, arrays: Path) -> None:
    """The arrays follow one another, each as in an `.npy` file."""
    with arrays.open("wb") as file:
        for array in build_graph(board):
            np.save(file, array)
            file.write(bytes(-array.nbytes % _ALIGNMENT))


def map_graph(path: Path) -> Graph:
    arrays = []
    with path.open("rb") as file:
        whole = np.asarray(np.memmap(file, mode="r"))
        file.seek(0)
        for _ in Graph._fields:
            np.lib.format.read_magic(file)
            (length,), _, kind = np.lib.format.read_array_header_1_0(file)
            arrays.append(np.frombuffer(whole, kind, length, offset=file.tell()))
            file.seek(arrays[-1].nbytes + -arrays[-1].nbytes % _ALIGNMENT, 1)
    return Graph(*arrays)
