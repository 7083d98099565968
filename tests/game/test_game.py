import numpy as np
import pytest

from noughts.core.graph import graph_of
from noughts.core.minimax import minimax, move_values
from noughts.games.lines.board import Board
from noughts.pipeline.jobs import graph as graph_job

import referee
from helpers import cells, outside_data, position, rows, text_of, texts_of


def texts(graph):
    return texts_of(graph)


def test_the_counts_of_positions(graph):
    final = graph.result[~graph.playable]
    assert (len(graph.code), graph.playable.sum()) == (5478, 4520)
    assert [(final == result).sum() for result in (1, -1, 0)] == [626, 316, 16]
    assert np.diff(graph.ply_start).tolist() == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]


def test_the_counts_up_to_symmetry(graph):
    plies = np.bitwise_count(graph.code[np.unique(graph.game.canonical_positions(graph))])
    assert np.bincount(plies).tolist() == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]


def test_the_counts_of_moves_and_games(graph):
    worsening = move_values(graph) < graph.per_move(graph.turn * minimax(graph))
    assert (len(graph.child), worsening.sum()) == (16_167, 7304)
    paths = np.zeros(len(graph.code), dtype=int)
    paths[0] = 1
    for start in range(len(paths)):
        paths[graph.child[graph.moves(start)]] += paths[start]
    assert paths[~graph.playable].sum() == 255_168


def test_every_move_and_value_is_the_referees(graph):
    boards, value = texts(graph), minimax(graph)
    for index, board in enumerate(boards):
        moves = graph.moves(index)
        assert graph.action[moves].tolist() == referee.free(board)
        expected = [referee.after(board, square) for square in referee.free(board)]
        assert [boards[child] for child in graph.child[moves]] == expected
        assert value[index] == referee.value(board, "X")


def test_the_final_positions_are_the_uci_endgames(graph):
    theirs = {
        "".join(row[str(square)] for square in range(1, 10)).upper().replace("B", "."): row[
            "result"
        ]
        for row in rows(outside_data("uci-endgames.csv"))
    }
    ours = {
        text_of(graph, final): "positive" if graph.result[final] == 1 else "negative"
        for final in np.flatnonzero(~graph.playable)
    }
    assert ours == theirs


def test_finding_positions_and_moves(graph):
    moves = np.arange(len(graph.child))
    assert (graph.locate(graph.boards(slice(None))) == np.arange(len(graph.code))).all()
    assert (graph.find_moves(graph.parent(moves), graph.action) == moves).all()
    impossible = cells("O........", "XX.......", "XXXOOO...")
    assert graph.locate(impossible).tolist() == [-1, -1, -1]
    taken, over = position(graph, "X........"), position(graph, "XXXOO....")
    assert graph.find_moves(np.array([taken, over, -1]), np.array([0, 8, 0])).tolist() == [-1] * 3


def test_symmetric_moves_share_a_representative_and_no_others_do(graph):
    canonical, classes = graph.game.canonical_moves(graph), graph.game.canonical_positions(graph)
    assert canonical[:9].tolist() == [0, 1, 0, 1, 4, 1, 0, 1, 0]
    assert (classes[graph.child[canonical]] == classes[graph.child]).all()

    def images(board, square):
        grid = np.array(list(board[:square] + "*" + board[square + 1 :])).reshape(3, 3)
        return ["".join(np.rot90(g, turns).flat) for g in (grid, grid.T) for turns in range(4)]

    orbits = {min(images(board, s)) for board in texts(graph) for s in referee.free(board)}
    assert len(np.unique(canonical)) == len(orbits)


@pytest.mark.parametrize(
    ("shape", "positions", "classes", "value"),
    [
        ("3x4x3", 111_973, None, 1),
        pytest.param("4x4x3", 6_036_001, 756_387, 1, marks=pytest.mark.slow),
        pytest.param("4x4x4", 9_722_011, 1_217_977, 0, marks=pytest.mark.slow),
    ],
)
def test_larger_boards(shape, positions, classes, value):
    graph = graph_of(Board.model_validate(shape))
    assert (len(graph.code), minimax(graph)[0]) == (positions, value)
    if classes:
        assert (graph.game.canonical_positions(graph) == np.arange(positions)).sum() == classes


def test_a_board_on_its_side_is_the_same_game():
    wide, tall = (graph_of(Board.model_validate(shape)) for shape in ("2x5x3", "5x2x3"))
    assert wide.ply_start.tolist() == tall.ply_start.tolist()
    assert sorted(minimax(wide)) == sorted(minimax(tall))


def test_a_saved_graph_is_mapped_and_not_copied(graph, tmp_path):
    graph_job.graph(graph.game, tmp_path / "graph")
    mapped = graph_job.open_graph(graph.game, tmp_path / "graph")
    assert all(np.array_equal(a, b) for a, b in zip(graph, mapped, strict=True))
    assert not any(array.flags.owndata or array.flags.writeable for array in mapped)
