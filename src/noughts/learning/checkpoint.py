"""Checkpoints: a training run on disk. docs/reference/cache.md describes the format."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from noughts.game.board import Board
from noughts.game.graph import Graph, graph_of
from noughts.learning.catalog import make_learner
from noughts.learning.training import Training
from noughts.support.errors import InputError
from noughts.support.files import write_arrays

FORMAT_VERSION = 1
_HEADER = "noughts_checkpoint"
_LARGEST_UNPACKED = 4 << 30


def save_checkpoint(training: Training, path: Path) -> None:
    graph, entries = training.graph, np.flatnonzero(training.learned())
    # An entry is stored under the board and square of its first move.
    first_moves = np.full(len(training.table), len(graph.child), dtype=np.int32)
    np.minimum.at(first_moves, training.entry, np.arange(len(graph.child), dtype=np.int32))
    moves = first_moves[entries]
    header = {
        "format_version": FORMAT_VERSION,
        "board": graph.board.model_dump(),
        "learner": training.learner.model_dump(),
        "seed": training.seed,
        "episodes": training.episodes,
    }
    arrays = {
        _HEADER: np.array(json.dumps(header, sort_keys=True)),
        "random_state": training.rng,
        "board_code": graph.code[graph.parent(moves)].astype(np.uint32),
        "square": graph.square[moves] + 1,
    }
    columns = {name: training.table[name][entries] for name in _columns(training)}
    write_arrays(path, arrays | columns)


def is_checkpoint(path: Path) -> bool:
    """Whether a file starts like a checkpoint, as even a truncated one does."""
    with path.open("rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and _HEADER.encode() in start


def load_checkpoint(path: Path, graph: Graph | None = None) -> Training:
    """The run that a file holds. Pass the `graph` of its board to save building it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
                raise ValueError("larger than any checkpoint")
        with np.load(path, allow_pickle=False) as file:
            return _restore(path, dict(file), graph)
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and numpy have many ways to say "damaged"
        raise InputError(
            f"{path} is a damaged checkpoint. Copy it again, or let `noughts run` rebuild it."
        ) from error


def _restore(path: Path, arrays: dict[str, Any], graph: Graph | None) -> Training:
    header = json.loads(str(arrays[_HEADER]))
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer version of noughts. Upgrade to read it.")
    graph = graph or graph_of(Board(**header["board"]))
    training = Training(graph, make_learner(header["learner"]), header["seed"])
    training.episodes = header["episodes"]
    training.rng[:] = arrays["random_state"]

    moves = graph.find_moves(graph.find(arrays["board_code"]), arrays["square"] - 1)
    if (moves < 0).any() or not all(np.isfinite(arrays[c]).all() for c in _columns(training)):
        raise ValueError("impossible entries")
    for name in _columns(training):
        training.table[name][training.entry[moves]] = arrays[name]
    return training


def _columns(training: Training) -> tuple[str, ...]:
    return training.learner.blank.dtype.names or ()
