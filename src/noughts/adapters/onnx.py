"""An ONNX file as a function of a batch of boards."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.adapters.python.forms import Game
from noughts.support.errors import InputError

_TYPES = {"float": "float32", "double": "float64"}
_WAY_OUT = "Call it from a function of your own, with --batch."


class Network:
    def __init__(self, path: Path, game: Game) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise InputError(f"{path} needs onnxruntime. Install noughts[onnx].") from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:
            reason = " ".join(str(error).rpartition(" : ")[2].split())[:200]
            raise InputError(f"can't load {path} as ONNX: {reason} Export it again.") from None
        metadata = self._session.get_modelmeta().custom_metadata_map.items()
        ours = {k.removeprefix("noughts."): v for k, v in metadata if k.startswith("noughts.")}
        self.options = {name.replace("-", "_"): value for name, value in ours.items()}
        self._squares = game.rows * game.columns
        self._moves = game.columns if game.gravity else self._squares
        self._input, *others = self._session.get_inputs() or [None]
        # A second input that has one number per move is a mask of the legal ones.
        self._mask = next((given for given in others if "mask" in given.name.lower()), None)
        self.shape = _shape(self._input)
        if len(others) > bool(self._mask) or not self.shape or 0 in self.shape:
            inputs = [(given.name, given.shape) for given in self._session.get_inputs()]
            raise InputError(f"{path} takes {inputs}, and not one board. {_WAY_OUT}")
        if prod(self.shape) % self._squares:
            board = self.options.get("board", "for its size")
            raise InputError(
                f"{path} takes {self.shape}, which doesn't fit {self._squares} squares. "
                f"Add --board {board}. Or: {_WAY_OUT}"
            )
        self._output = self._policy_output(path)

    def _policy_output(self, path: Path) -> str:
        outputs = self._session.get_outputs()
        sizes = [prod(_shape(output)) for output in outputs]
        for output, size in zip(outputs, sizes, strict=True):
            if size in (self._moves, self._squares):
                return str(output.name)
        for output, size in zip(outputs, sizes, strict=True):
            if size == 0 or "int" in output.type:  # a size that it doesn't state, or the move
                return str(output.name)
        shapes = [output.shape for output in outputs]
        raise InputError(f"{path} gives {shapes}, and no number for each move. {_WAY_OUT}")

    def __call__(self, boards: NDArray[Any], legal_moves: list[list[Any]]) -> NDArray[Any]:
        feeds = {self._input: boards}
        if self._mask:
            feeds[self._mask] = np.zeros((len(boards), self._moves))
            for row, moves in zip(feeds[self._mask], legal_moves, strict=True):
                row[moves] = 1
        batch = self._input.shape[0] if len(self._input.shape) > 1 else 1
        size = batch if isinstance(batch, int) and batch > 0 else len(boards)
        parts = [self._run(feeds, start, size) for start in range(0, len(boards), size)]
        answers = np.concatenate(parts)[: len(boards)]
        return answers[:, 0] if answers.shape[1] == 1 else answers

    def _run(self, feeds: dict[Any, NDArray[Any]], start: int, size: int) -> NDArray[Any]:
        """Exactly `size` boards, since an export often fixes that. Spare rows are repeats."""
        given = {}
        for node, array in feeds.items():
            kind = node.type.removeprefix("tensor(").removesuffix(")")
            shape = (size, *_shape(node)) if len(node.shape) > 1 else _shape(node)
            given[node.name] = np.resize(array[start : start + size], shape).astype(
                _TYPES.get(kind, kind)
            )
        return np.reshape(self._session.run([self._output], given)[0], (size, -1))


def _shape(node: Any) -> tuple[int, ...]:
    """The shape for one board. A size that the file leaves open is 0."""
    sizes = node.shape if node else []
    return tuple(size if isinstance(size, int) else 0 for size in sizes[len(sizes) > 1 :])
