"""`noughts solve` and `noughts.solve`."""

import pytest
from typer.testing import CliRunner

from noughts.api.solving import Solution, solve
from noughts.cli import app
from noughts.support.errors import InputError

import referee
from helpers import assert_refused, noughts

pytestmark = pytest.mark.xdist_group("search")


def run(*arguments):
    done = CliRunner().invoke(app, ["solve", *map(str, arguments)], catch_exceptions=False)
    return done.exit_code, done.stdout.splitlines()


def test_every_position_of_tic_tac_toe():
    positions, layer = [], {referee.EMPTY}
    while layer := sorted(filter(referee.free, layer)):
        positions += layer
        layer = {referee.after(board, square) for board in layer for square in referee.free(board)}
    expected = []
    for board in positions:
        seat, squares = referee.mover(board), referee.free(board)
        value = referee.value(board, seat)
        best = [s + 1 for s in squares if referee.value(referee.after(board, s), seat) == value]
        expected.append(Solution(board, value, best, None, []))
    assert len(positions) == 4520
    assert solve(positions) == expected


def test_the_default_is_the_empty_board():
    assert run("--board", "3x3x3+misere") == (0, ["position,value,best", ".........,0,5"])
    assert solve(board="3x3x3+misere").best == [5]


def test_gravity_adds_columns_and_the_output_reads_back(tmp_path):
    expected = ["position,value,best,best_columns", "2,-1,6 9 11 12,1 2 3 4", '"1,1,2,2",1,11,3']
    assert run("2", "1,1,2,2", "--board", "3x4x3+gravity") == (0, expected)
    path = tmp_path / "solved.csv"
    path.write_text("\n".join(expected))
    assert run("--positions", path, "--board", "3x4x3+gravity") == (0, expected)
    assert [found.best_columns for found in solve(path, board="3x4x3+gravity")][1] == [3]


def test_what_a_budget_leaves_open_is_named():
    header, row = run("--board", "8x8x5", "--nodes", "50", "--value-only", "")[1]
    assert (header, row) == ("position,value", f"{'.' * 64},")
    code, (header, _) = run("--board", "8x8x5", "--budget", "0.01")
    assert (code, header) == (4, "position,value,best,undecided")


def test_hard_moves_do_not_starve_easy_ones():
    found = solve("27,1,28,8,29,57", board="8x8x5", budget=1)
    assert found.value == 1
    assert {26, 30} <= set(found.best)
    assert found.undecided


def test_bad_input_is_refused_before_anything_is_solved(tmp_path):
    (tmp_path / "set.txt").write_text("44 1\n4444444 2\n")
    done = noughts("solve", "--board", "connect4", "--positions", "set.txt", cwd=tmp_path)
    assert_refused(done, "set.txt, line 2", "column 4 is full")
    assert not done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"positions": 4453}, "Write it as text"),
        ({"budget": 0}, "budget"),
        ({"nodes": "few"}, "nodes"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(InputError, match=words):
        solve(**arguments)
