"""A graph on disk: one `.npy` per array, so that jobs can share it through the page cache."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from noughts.game.graph import Graph
from noughts.support.files import replacing


def graph_files(folder: Path) -> list[Path]:
    return [folder / f"{field}.npy" for field in Graph._fields]


def save_graph(graph: Graph, files: Sequence[Path]) -> None:
    for array, path in zip(graph, files, strict=True):
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, array)


def map_graph(files: Sequence[Path]) -> Graph:
    return Graph(*(np.asarray(np.load(path, mmap_mode="r")) for path in files))
