"""Outside agents on the command line."""

import json

import pytest
from typer.testing import CliRunner

from noughts.adapters.options import Reading, flag
from noughts.cli import app, main

from helpers import assert_refused, noughts

NOISY = """
import os
print("loading")
def move(board):
    print(board)
    os.write(1, b"thinking")
    return board.index(0) + 1
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text("state,action,q\n---------,5,0.5\n")
    return str(tmp_path / "table.csv")


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_noisy_function_leaves_the_json_clean(tmp_path):
    (tmp_path / "bot.py").write_text(NOISY)
    done = noughts("verify", "bot.py:move", "--json", "--marks", "-1,1,0", cwd=tmp_path)
    assert done.returncode == 1
    assert json.loads(done.stdout)["seats"]["O"]["losing_line"] == [1, 2, 4, 3, 7]


def test_refusals_name_the_option(table):
    assert_refused(noughts("verify", table), "--count-from 1")
    assert_refused(noughts("verify", table, "--count-from", "2"), "--count-from", "0 or 1")


@pytest.mark.parametrize("command", ["verify", "export", "match", "play"])
def test_each_command_has_every_option(command):
    shown = run(command, "--help").stdout
    assert all(flag(name) in shown for name in Reading.model_fields)


def test_verify_and_export_take_the_options(table):
    assert "can be beaten as X" in run("verify", table, "--count-from", "1").stdout
    assert ".........,5,1.0\n" in run("export", table, "--count-from", "1").stdout


def test_a_match_says_what_an_agent_for_one_seat_does_in_the_other(table):
    arguments = ("match", "random", table, "--count-from", "1", "--ties", "first")
    sheet = json.loads(run(*arguments, "--json").stdout)
    assert [opening["square"] for opening in sheet["seatings"][1]["openings"]] == [5]
    assert "As O it plays uniformly at random" in sheet["notes"][-1]
    assert sheet["notes"][-1] in run(*arguments).stdout


def test_play_against_a_table(table):
    typed = "Ada\nX\nh\n" + "\n".join("123456789") + "\n"
    done = noughts("play", "--opponent", table, "--count-from", 1, "--seed", 1, stdin=typed)
    assert done.returncode == 0
    assert "counted from 1" in done.stdout
    assert f"You are playing {table}" in done.stdout


def test_a_crash_is_not_taken_for_a_verdict(monkeypatch):
    monkeypatch.setattr("noughts.api.agents.judge", lambda *_: 1 / 0)
    monkeypatch.setattr("sys.argv", ["noughts", "verify", "perfect"])
    with pytest.raises(SystemExit, match="3"):
        main()
