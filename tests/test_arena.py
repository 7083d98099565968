"""Matches, their ratings and their saved games."""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import noughts
from noughts.cli import app
from noughts.core.graph import graph_of
from noughts.core.minimax import Minimax
from noughts.games.lines.board import Board
from noughts.judging.arena import Pairing
from noughts.judging.matches import balanced_openings
from noughts.judging.ratings import standings
from noughts.randomness import stream

from helpers import rows
from referee import Referee, after, mover

ELO = 400 / np.log(10)
searches = pytest.mark.xdist_group("search")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_exact_odds_give_exact_ratings():
    table = noughts.match("random", "heuristic", games=10)
    win, draw, _ = noughts.odds("heuristic", "random")["both"]
    score = win + draw / 2
    assert list(table.agent) == ["heuristic", "random"]
    assert table.score[0] == pytest.approx(score)
    assert table.rating[0] - table.rating[1] == pytest.approx(ELO * np.log(score / (1 - score)))
    assert table.rating_low.equals(table.rating_high)
    assert noughts.match("perfect", "cpu1", "perfect").attrs["better"] is None


def test_the_openings_are_distinct_and_drawn_where_the_solver_can_tell():
    board = Board.model_validate("4x4x4+gravity")
    lines = balanced_openings(board, 40, 7, stream(1))
    boards = np.array([board.positions_of(line)[-1] for line in lines.tolist()])
    assert len(np.unique(boards, axis=0)) == 40
    assert not Minimax(graph_of(board)).values(boards).any()


def leftmost(board: str):
    return board.index(".")


def rightmost(board: str):
    return board[:7].rindex(".")


PLAIN = {"board": "connect4", "receives": "text", "rows_from": "top", "count_from": 0}


@searches
def test_repeats_of_two_games_are_no_evidence_and_openings_are():
    repeated = noughts.match(leftmost, "search:4", openings=0, **PLAIN)
    assert repeated.attrs["better"] is None
    assert "can't tell" in repeated.attrs["sentence"]
    varied = noughts.match(leftmost, "search:4", games=40, save="games.csv", **PLAIN)
    assert (varied.attrs["better"], varied.attrs["distinct_games"]) == ("search:4", 40)
    saved = rows(Path("games.csv"))
    for one, other in zip(saved[::2], saved[1::2], strict=True):
        assert (one["x"], one["columns"][:7]) == (other["o"], other["columns"][:7])


def test_one_pairings_repeats_are_no_evidence_however_the_others_vary():
    def pairing(points, keys):
        counts = np.zeros((2, 1, 1, 3), dtype=np.int64)
        counts[0, 0, 0] = np.bincount(2 - np.array(points), minlength=3)
        return Pairing(counts, None, bytearray(points), bytearray(keys))

    varied = pairing([2, 0] * 50, np.random.default_rng(0).bytes(800))
    level, swept = (pairing(points * 50, bytes(range(16)) * 50) for points in ([2, 0], [2, 2]))
    assert standings(list("abc"), {(0, 1): level, (0, 2): swept, (1, 2): varied}).better is None


def test_code_whose_draws_are_unseen_is_played_and_not_called_exact():
    def slipping(board: str):
        return board.rindex(".") if os.urandom(1)[0] < 64 else board.index(".")

    table = noughts.match(slipping, "perfect", games=20)
    assert table.attrs["seatings"][0]["p_x"] is None
    assert "exactly" not in table.attrs["sentence"]


@searches
@pytest.mark.parametrize("failure", ["1 / 0", "os._exit(3)", "time.sleep(99)", "99"])
def test_code_that_fails_forfeits_only_that_game(failure):
    Path("bot.py").write_text(
        "import os, time\n"
        "def move(board: str):\n"
        f"    return {failure} if os.path.exists('on') and board[35:37] == 'XO' else "
        "board[:7].rindex('.')\n"
    )
    bot = noughts.load("bot.py:move", time_limit=0.3, **PLAIN)
    Path("on").touch()
    table = noughts.match(bot, "random", games=24, save="games.csv")
    saved = rows(Path("games.csv"))
    lost = [row for row in saved if row["forfeit"]]
    assert len(saved) == 24
    assert 0 < len(lost) < 12
    assert all(row[row["result"].lower()] == "random" for row in lost)
    assert f"forfeited {len(lost)} game" in table.attrs["notes"][-1]


@pytest.mark.parametrize("openings", [0, 3])
def test_the_solver_names_the_move_that_threw_each_game_away(openings):
    words = "match", "random", "heuristic", "--games", 60, "--openings", openings, "--json"
    sheet = json.loads(run(*words, "--save", "games.csv").stdout)
    saved, referee, expected = rows(Path("games.csv")), Referee(), []
    assert sheet["distinct_games"] == len({(row["x"], row["squares"]) for row in saved})
    for row in saved:
        seat, text, last = "X" if row["x"] == "random" else "O", referee.empty, None
        got = 0 if row["result"] == "draw" else 1 if row["result"] == seat else -1
        for ply, square in enumerate(map(int, row["squares"].split())):
            if ply >= openings and mover(text) == seat and referee.value(text, seat) > got:
                last = (row["game"], str(ply + 1), "blunder" if got else "missed_win")
            text = after(text, square - 1)
        assert (referee.winner(text) or "draw") == row["result"]
        expected += [last] if last else []
    # As a spreadsheet saves it.
    Path("games.csv").write_text(
        Path("games.csv").read_text().replace(",", ";"), "utf-8-sig", newline="\r\n"
    )
    found = csv.DictReader(run("mistakes", "random", "--games", "games.csv").stdout.splitlines())
    assert [(r["game"], r["move"], r["kind"]) for r in found if r["right"]] == expected
    assert len(expected) > 20


def test_a_game_that_was_lost_from_the_start_says_so():
    run("match", "perfect", "perfect", "--board", "3x4x3+gravity", "--games", 2, "--save", "g.csv")
    done = run("mistakes", "perfect", "--games", "g.csv")
    assert "already lost: 1" in done.stderr


def test_bad_input_is_refused_and_loses_nothing():
    Path("mine.csv").write_text("a,b\n")
    with pytest.raises(noughts.InputError, match="won't write over"):
        noughts.match("random", "random", save="mine.csv")
    assert Path("mine.csv").read_text() == "a,b\n"
    with pytest.raises(noughts.InputError, match="2 to 32 agents"):
        noughts.match("random")
    with pytest.raises(noughts.InputError, match="Open with fewer"):
        noughts.match("random", "random", openings=9)
