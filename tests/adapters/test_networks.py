"""ONNX files, built here by hand so that what each plays is known."""

import numpy as np
import pytest

import noughts
from noughts import InputError

from helpers import outside_data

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
    with pytest.raises(InputError, match="names X twice"):
        noughts.load(path, planes="X,O,X,O")
    assert noughts.load(path, planes="mover,opponent,turn,ones").seats == ("X", "O")
    with pytest.raises(InputError, match="--board"):
        noughts.load(network(path, (16,), np.eye(16, 9)))
    path.write_bytes(b"not a network")
    with pytest.raises(InputError, match="as ONNX"):
        noughts.load(path)


def save(path, inputs, nodes, outputs, weights):
    """Inputs and outputs are floats, given by name with their shapes."""
    info, kind = onnx.helper.make_tensor_value_info, onnx.TensorProto.FLOAT
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(*node) for node in nodes],
        "net",
        *([info(name, kind, shape) for name, shape in each.items()] for each in (inputs, outputs)),
        [onnx.numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path


def two_heads(path, names):
    """One head likes the last square, and the other the first."""
    nodes = [("Add", ["board", "liking"], [names[0]]), ("Neg", [names[0]], [names[1]])]
    weights = {"liking": np.float32(9 * np.arange(9) - 0.5)}
    return save(path, {"board": ["n", 9]}, nodes, dict.fromkeys(names, ("n", 9)), weights)


def test_the_output_to_play_by_is_known_by_its_name_or_must_be_named(tmp_path):
    assert noughts.load(two_heads(tmp_path / "a.onnx", ["owner", "policy"])).moves("") == [1]
    unnamed = two_heads(tmp_path / "b.onnx", ["one", "two"])
    with pytest.raises(InputError, match="`--output one` or `--output two`"):
        noughts.load(unnamed)
    assert noughts.load(unnamed, output="one").moves("") == [9]


def test_a_mask_for_each_square_may_come_first_under_gravity(tmp_path):
    """It plays the highest of the legal squares, and so stacks its marks."""
    inputs, weights = (
        {"mask": ["n", 12], "board": ["n", 12]},
        {"w": np.float32(12.5 - np.arange(12))},
    )
    path = save(
        tmp_path / "a.onnx", inputs, [("Mul", ["mask", "w"], ["y"])], {"y": ["n", 12]}, weights
    )
    assert noughts.load(path, board="3x4x3+gravity", rows_from="top").moves("3") == [7]


@pytest.mark.parametrize("shape", [[3, 3], [2, 3, 3]])
def test_an_input_needs_no_axis_for_batches(shape, tmp_path):
    nodes = [
        ("Reshape", ["x", "flat"], ["a"]),
        ("MatMul", ["a", "w"], ["b"]),
        ("Add", ["b", "c"], ["y"]),
    ]
    weights = {"w": np.zeros((np.prod(shape), 9), np.float32), "c": np.float32(LIKING)}
    path = save(
        tmp_path / "a.onnx", {"x": shape}, nodes, {"y": [9]}, weights | {"flat": np.array([-1])}
    )
    assert noughts.load(path).moves("5") == [9]


def test_a_network_that_draws_is_no_data(tmp_path):
    nodes = [("RandomUniformLike", ["board"], ["y"])]
    path = save(tmp_path / "a.onnx", {"board": ["n", 3]}, nodes, {"y": ["n", 3]}, {})
    assert noughts.verify(path, board="1x3x3").stopped_by == "sampled"


@pytest.mark.parametrize(("is_training", "evidence"), [(False, "data"), (True, None)])
def test_dropout_is_data_only_outside_training(is_training, evidence, tmp_path):
    nodes = [("Dropout", ["board", "ratio", "is_training"], ["y"])]
    weights = {"ratio": np.float32(1e-9), "is_training": np.array(is_training)}
    path = save(tmp_path / "a.onnx", {"board": ["n", 3]}, nodes, {"y": ["n", 3]}, weights)
    assert noughts.verify(path, board="1x3x3").evidence == evidence


@slow
@pytest.mark.parametrize("name", ["baseline", "reinforce"])
def test_published_networks_are_beaten_at_connect_four(name):
    verdict = noughts.verify(
        outside_data(f"networks/c-f-h-{name}.onnx"), board="connect4", seat="X"
    )
    assert verdict.unbeatable is False
    assert "--marks=1,-1,0 --view mover`" in verdict.notes[1]
