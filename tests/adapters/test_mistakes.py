"""Mistakes as data, causes, forfeits, and a class's grades."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import noughts
from noughts.cli import app

import helpers
import referee
from helpers import position

FIRST_FREE = "def move(board):\n    return board.index('.')\n"


def first_free(board):
    return board.index(".")


def rows_of(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0
    return list(csv.DictReader(done.stdout.splitlines()))


def test_each_mistake_is_reached_by_its_game_and_they_add_up_to_the_referees():
    table = noughts.mistakes(first_free)
    assert list(table) == ["seat", "board", "played", "right", "kind", "reached_by"]
    for row in table.itertuples():
        board = ["."] * 9
        for ply, square in enumerate(map(int, row.reached_by.split())):
            assert "XO"[ply % 2] != row.seat or square - 1 == first_free(board)
            board[square - 1] = "XO"[ply % 2]
        assert ("".join(board), row.played) == (row.board, first_free(board) + 1)
        assert str(row.played) not in row.right.split()
    for seat, found in noughts.verify(first_free).seats.items():
        kinds = list(table[table.seat == seat].kind)
        faults = referee.faults(lambda board: [first_free(board)], seat)
        assert (kinds.count("blunder"), kinds.count("missed_win")) == faults
        assert kinds.count("slow_win") == found.slow_wins


def test_what_it_does_in_positions_that_it_never_reaches():
    table = noughts.mistakes(first_free, at=["....X...O", "...XX.OO."])
    assert table[["played", "kind", "reached_by"]].to_numpy().tolist() == [
        [1, "", ""],
        [1, "blunder", ""],
    ]


def test_the_command_gives_a_row_for_each_tied_move():
    rows = rows_of("mistakes", "random", "--at", "X........")
    assert [row["kind"] for row in rows] == ["blunder"] * 3 + [""] + ["blunder"] * 4
    assert {(row["seat"], row["right"], row["reached_by"]) for row in rows} == {("O", "5", "1")}


def with_one_move(board, square):
    """Perfect play, but for one position. Without a square it forfeits there half the time."""
    agent = noughts.load("perfect")
    moves, policy = agent.graph.moves(position(agent.graph, board)), agent.policy.copy()
    policy[moves] = agent.graph.action[moves] == square - 1 if square else policy[moves] / 2
    return replace(agent, policy=policy, ratings=policy)


@pytest.mark.parametrize(
    ("board", "square", "cause"),
    [
        ("XX..O....", 9, "misses a block"),
        ("X...O...X", 3, "misses a fork"),
        ("X.X.O.O..", 4, "passes up an immediate win"),
        ("X........", None, "makes no legal move"),
    ],
)
def test_causes(board, square, cause):
    seats = noughts.verify(with_one_move(board, square)).seats.values()
    assert [found.causes for found in seats if found.causes] == [{cause: 1}]


def test_a_forfeit_is_a_loss_in_the_proof_and_in_the_odds():
    agent = with_one_move("X........", None)
    found = noughts.verify(agent).seats["O"]
    assert (found.unbeatable, found.forfeits, found.losing_line) == (False, 1, [1])
    assert found.odds["random"].loss == pytest.approx(1 / 9 / 2)
    assert np.sum(found.odds["random"]) == pytest.approx(1)
    assert agent.moves("X........") == [5]


def test_a_notebook_draws_the_losing_game_and_keeps_a_name_as_text():
    verdict = noughts.verify(first_free, name="<b>mine", seat="O")
    html = verdict._repr_html_()
    assert "&lt;b&gt;mine can be beaten as O" in html
    assert html.count("display:grid") == len(verdict.seats["O"].losing_line) + 1


@pytest.mark.slow
def test_a_class_gets_a_row_each_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "hangs.py": "while True: pass",
        "=sum.py": FIRST_FREE,
        "broken.py": "def move(:",
        "class.py": "class Bot:\n    def get_move(self, board):\n        return board.index('.')",
    }
    for name, source in files.items():
        Path(name).write_text(source)
    rows = rows_of("grade", *files, "gone.py", "perfect", "--time-limit", "3")
    assert [(row["agent"], row["verdict"]) for row in rows] == [
        ("hangs.py", "error"),
        ("'=sum.py", "beatable"),
        ("broken.py", "error"),
        ("class.py", "beatable"),
        ("gone.py", "error"),
        ("perfect", "unbeatable"),
    ]
    assert "timed out" in rows[0]["caveat"]
    assert rows[1]["losing_line_o"] == "1 2 4 3 7"


def test_a_lost_position_has_no_right_move_and_is_not_counted(tmp_path):
    (tmp_path / "p").write_text("X.X.O.O.X\nXX.O.....\nXX..O....")
    done = helpers.noughts("mistakes", "perfect", "--positions", tmp_path / "p")
    assert "0 of 1 position " in done.stderr
    assert "already lost: 2 positions" in done.stderr
    assert "O,XX.O.....,3,,already_lost," in done.stdout
    assert noughts.mistakes("random", board="connect4", at=[]).empty
