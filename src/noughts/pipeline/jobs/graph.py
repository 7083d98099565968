"""A board's graph in one file, which jobs map into memory and so share."""

from pathlib import Path

import numpy as np

from noughts.core.graph import Graph, build_graph
from noughts.games.lines.board import Board
from noughts.support.files import replacing

_ALIGNMENT = 64


def graph(board: Board, arrays: Path) -> None:
    """The arrays follow one another, each as in an `.npy` file."""
    with replacing(arrays) as temporary, temporary.open("wb") as file:
        for array in build_graph(board):
            # On a full disk `np.save` would lose the reason why it can't write.
            header = np.lib.format.header_data_from_array_1_0(array)
            np.lib.format.write_array_header_1_0(file, header)
            file.write(np.ascontiguousarray(array).data)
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
