import json

import numpy as np
import pytest

from noughts.core.graph import graph_of
from noughts.games.lines.board import Board
from noughts.learning.catalog import make_learner, presets
from noughts.learning.checkpoint import checkpoint_header, load_checkpoint, save_checkpoint
from noughts.learning.training import Training
from noughts.support.errors import InputError
from noughts.support.files import write_arrays

from helpers import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def saved(path, graph, name="published", episodes=100):
    training = Training(graph, make_learner(presets()[name]), seed=3)
    training.advance_to(episodes)
    save_checkpoint(training, path)
    return path


@pytest.mark.parametrize("name", [name for name in presets() if name not in ("alphazero", "dqn")])
def test_a_resumed_run_writes_the_bytes_of_an_uninterrupted_one(graph, tmp_path, name):
    resumed = load_checkpoint(saved(tmp_path / "early.npz", graph, name, 40))
    resumed.advance_to(700)
    save_checkpoint(resumed, tmp_path / "resumed.npz")
    straight = saved(tmp_path / "straight.npz", graph, name, 700)
    assert (tmp_path / "resumed.npz").read_bytes() == straight.read_bytes()


def test_a_checkpoint_knows_its_board_and_grows_with_what_was_learned(tmp_path):
    graph = graph_of(Board(rows=3, columns=4, line=3))
    small, large = (saved(tmp_path / f"{n}.npz", graph, episodes=n) for n in (10, 10_000))
    assert load_checkpoint(small).graph.game == graph.game
    assert small.stat().st_size < 3000 < large.stat().st_size


@pytest.mark.parametrize("method", ["monte-carlo", "q-learning", "td", "bounds"])
def test_format_version_1_still_opens_whole(method):
    """The fixtures were written once, and must never be written again."""
    path = FIXTURES / f"checkpoint-v1-{method}.npz"
    training, stored = load_checkpoint(path), np.load(path)
    graph = training.graph
    assert (training.learner.method, training.seed, training.episodes) == (method, 3, 20)
    assert training.rng == stored["random_state"]
    assert training.model.learned().sum() == len(stored["square"]) > 20
    for row, (code, square) in enumerate(zip(stored["board_code"], stored["square"], strict=True)):
        moves = graph.moves(graph.code.tolist().index(code))
        (move,) = [move for move in moves if graph.action[move] == square - 1]
        for column in training.model.table.dtype.names:
            assert training.model.table[column][training.model.entry[move]] == stored[column][row]


def test_damage_anywhere_is_refused_or_harmless(graph, tmp_path):
    path = saved(tmp_path / "c.npz", graph)
    whole, table = path.read_bytes(), load_checkpoint(path).model.table.tobytes()
    for place in range(0, len(whole), 37):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match="damaged"):
            load_checkpoint(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            assert load_checkpoint(path).model.table.tobytes() == table  # such as a zip file's date
        except InputError:
            continue


def test_a_newer_format_is_named(graph, tmp_path):
    arrays = dict(np.load(saved(tmp_path / "c.npz", graph)))
    header = json.loads(str(arrays["noughts_checkpoint"])) | {"format_version": 99}
    write_arrays(tmp_path / "c.npz", arrays | {"noughts_checkpoint": np.array(json.dumps(header))})
    with pytest.raises(InputError, match="newer version"):
        load_checkpoint(tmp_path / "c.npz")


def test_a_pickle_inside_is_never_loaded(graph, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").mkdir, ()

    arrays = dict(np.load(saved(tmp_path / "c.npz", graph)))
    np.savez(tmp_path / "c.npz", **arrays | {"value": np.array([Trap()])})
    with pytest.raises(InputError):
        load_checkpoint(tmp_path / "c.npz")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_says_when_its_run_stopped(graph, tmp_path, version):
    path = saved(tmp_path / "c.npz", graph, "bounds", 5000)
    arrays, played = dict(np.load(path)), checkpoint_header(path)["played"]
    if version == 1:
        header = checkpoint_header(path)
        old = {key: header[key] for key in ("board", "learner", "seed", "episodes")}
        arrays["noughts_checkpoint"] = np.array(json.dumps(old | {"format_version": 1}))
        write_arrays(path, arrays)
    training = load_checkpoint(path)
    assert training.played == played < training.episodes == 5000
    assert all(np.array_equal(array, arrays[name]) for name, array in training.state().items())


def test_a_board_of_over_sixteen_squares_is_stored_whole(tmp_path):
    graph = graph_of(Board.model_validate("9x2x3+gravity"))
    training = Training(graph, make_learner({"method": "td", "starts": "random"}), seed=3)
    training.advance_to(700)
    save_checkpoint(training, tmp_path / "c.npz")
    loaded = load_checkpoint(tmp_path / "c.npz")
    for run in (training, loaded):
        run.advance_to(1200)
    assert np.array_equal(loaded.ratings(), training.ratings())
