"""ONNX files, built here by hand so that what each plays is known."""

import numpy as np
import pytest

import noughts
from noughts import InputError

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
ON_LINE = np.array([[square in line for line in LINES] for square in range(9)], dtype=float)
LIKING = np.array([5, 1, 6, 2, 9, 3, 7, 4, 8]) / 100


def by_hand(board):
    """What each network computes: win, block, or else the square that it likes best."""
    me = "X" if board.count("X") == board.count("O") else "O"
    sums = np.array([0 if cell == "." else 1 if cell == me else -1 for cell in board]) @ ON_LINE
    return ON_LINE @ (10.0 * (sums == 2) + (sums == -2)) + LIKING


def network(path, shape, to_mover, metadata=None, batch="n"):
    """`to_mover` turns the flat input into 1 for the mover's marks and -1 for the other's."""
    make, lines = onnx.helper.make_node, to_mover @ ON_LINE
    weights = {
        "flat": np.array([-1, len(to_mover)]),
        "hidden": np.float32(np.hstack([lines, -lines])),
        "one": np.float32(1),
        "out": np.float32(np.vstack([10 * ON_LINE.T, ON_LINE.T])),
        "liking": np.float32(LIKING),
    }
    nodes = [
        make("Reshape", ["board", "flat"], ["a"]),
        make("MatMul", ["a", "hidden"], ["b"]),
        make("Sub", ["b", "one"], ["c"]),
        make("Relu", ["c"], ["d"]),
        make("Gemm", ["d", "out", "liking"], ["values"]),
    ]
    graph = onnx.helper.make_graph(
        nodes,
        "net",
        [onnx.helper.make_tensor_value_info("board", onnx.TensorProto.FLOAT, [batch, *shape])],
        [onnx.helper.make_tensor_value_info("values", onnx.TensorProto.FLOAT, [batch, 9])],
        [onnx.numpy_helper.from_array(np.asarray(array), name) for name, array in weights.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 17)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9)
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


EYE, slow = np.eye(9), pytest.mark.slow
ENCODINGS = [
    pytest.param((9,), EYE, 1, "1 for the mover", marks=slow),
    pytest.param((2, 3, 3), np.kron([[1], [-1]], EYE), "n", "mover and opponent", marks=slow),
    pytest.param((3, 3, 2), np.kron(EYE, [[1], [-1]]), 4, "planes-last", marks=slow),
    ((27,), np.kron(EYE, [[0], [1], [-1]]), "n", "planes-last --planes blank,mover,opponent"),
]


@pytest.mark.parametrize(("shape", "to_mover", "batch", "assumed"), ENCODINGS)
def test_the_encoding_is_worked_out_and_stated(shape, to_mover, batch, assumed, tmp_path):
    verdict = noughts.verify(network(tmp_path / "net.onnx", shape, to_mover, batch=batch))
    assert verdict.seats == noughts.verify(by_hand).seats
    assert assumed in verdict.notes[0]


@slow
def test_an_option_or_the_file_settles_the_encoding(tmp_path):
    path = network(tmp_path / "net.onnx", (9,), -EYE, {"noughts.marks": "-1,1,0"})
    right = noughts.verify(by_hand).seats
    assert noughts.verify(path).seats == right
    assert noughts.verify(path, marks="1,-1,0", view="mover").seats != right


@slow
def test_networks_that_are_refused(tmp_path):
    path = tmp_path / "net.onnx"
    with pytest.raises(InputError, match="--planes"):
        noughts.load(network(path, (4, 3, 3), np.kron([[1], [-1], [0], [0]], EYE)))
    assert noughts.load(path, planes="mover,opponent,turn,ones").seats == ("X", "O")
    with pytest.raises(InputError, match="--board"):
        noughts.load(network(path, (16,), np.eye(16, 9)))
    path.write_bytes(b"not a network")
    with pytest.raises(InputError, match="as ONNX"):
        noughts.load(path)
