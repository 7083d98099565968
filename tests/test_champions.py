"""The champions are proved again on every run, by noughts and by the lone checker."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

import noughts as library
from noughts import checker
from noughts.learning.champions import FILES

from helpers import ROOT, assert_refused, noughts

README = " ".join((ROOT / "README.md").read_text("utf-8").split())


@pytest.mark.slow
@pytest.mark.parametrize("board", FILES)
def test_it_wins_as_x_in_the_positions_that_the_readme_counts(board, tmp_path):
    words = "--board", board, "--seat", "X", "--json", "--certificate", "proof.gz"
    done = noughts("verify", "champion", *words, "--budget", "3000", cwd=tmp_path)
    found = json.loads(done.stdout)["seats"]["X"]
    assert (done.returncode, found["secures_value"]) == (0, True)
    said = subprocess.check_output(
        [sys.executable, "-I", checker.__file__, tmp_path / "proof.gz"], text=True
    )
    positions = re.search(r"X wins against every defence \((\S+) positions", said)[1]
    assert positions == f"{found['positions_walked']:,}"
    assert positions in README


@pytest.mark.parametrize("board", FILES)
def test_it_is_small_says_what_made_it_and_stores_what_the_readme_says(board):
    with np.load(FILES[board]) as file:
        made = json.loads(str(file["noughts_champion"]))
        table, moves = len(file["table.total"]), len(file["corrections.moves"])
    assert FILES[board].stat().st_size <= 15e6
    assert (made["config"], made["seed"], len(made["commit"])) == (f"examples/{board}.yaml", 1, 40)
    assert made["config_text"].count("n-tuple")
    assert (moves > 0, table > 0) == (board == "qubic", board == "connect4")
    assert f"{table + moves:,}" in README


@pytest.mark.slow
@pytest.mark.parametrize("board", FILES)
def test_it_plays_in_the_terminal_and_beats_a_search_from_the_start(board):
    done = noughts("play", "--board", board, "--opponent", "champion", stdin="Ada\nq\n")
    assert (done.returncode, "You are playing champion" in done.stdout) == (0, True)
    agents = [library.load(name, board=board) for name in ("champion", "search:2")]
    game, position = agents[0].game, agents[0].game.start()
    while game.legal(position).any():
        mover = agents[int(game.turns(position)[0] < 0)]
        position = game.after(position, mover.answer(position).argmax(axis=1))
    assert game.results(position) == 1


@pytest.mark.parametrize("words", [[], ["--board", "4x4x4"]])
def test_another_game_has_none(words):
    assert_refused(noughts("verify", "champion", *words), "--board connect4 or --board qubic")
