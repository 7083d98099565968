import io
import re
import signal
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from noughts.agents.agent import rated_agent
from noughts.agents.catalog import player
from noughts.cli.terminal import play
from noughts.core.graph import graph_of
from noughts.games.lines.board import Board

from helpers import COMMAND, noughts

WINS_TOSS, LOSES_TOSS = "tails", "heads"  # with seed 1


@pytest.fixture
def session(monkeypatch, capsys):
    def run(agent, answers, seed=1):
        typed = "".join(f"{answer}\n" for answer in answers).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), "utf-8"))
        play(agent, seed)
        return capsys.readouterr().out

    return run


def preferring(graph, squares):
    """An opponent that takes the first of these squares that is free."""
    ratings = [-squares.index(s + 1) if s + 1 in squares else -99.0 for s in graph.action]
    return rated_agent("bot", graph, np.array(ratings, dtype=float))


def test_a_win_on_the_last_square_is_a_win(graph, session):
    shown = session(preferring(graph, [2, 3, 4, 7]), ["Ada", "x", WINS_TOSS, 1, 6, 8, 5, 9, "n"])
    assert "Ada goes first" in shown
    assert "Congratulations, Ada, you win!" in shown
    assert "draw" not in shown


def test_a_draw_and_then_another_game(graph, session):
    shown = session(preferring(graph, [2, 5, 6, 7]), ["Ada", "O", WINS_TOSS, 1, 8, 4, 3, 9, "Yes"])
    assert "It's a draw, Ada." in shown
    assert shown.count("Heads or tails?") == 2


def test_o_may_move_first_and_win(graph, session):
    shown = session(preferring(graph, [1, 2, 3]), ["Ada", "X", LOSES_TOSS, 4, 5])
    assert "bot goes first.\nbot plays O on square 1." in shown
    assert " O | O | O       1 | 2 | 3" in shown
    assert "bot wins. Better luck next time, Ada." in shown


def test_bad_answers_and_taken_squares_get_a_new_prompt(graph, session):
    answers = ["", "z", " x ", "edge", WINS_TOSS.title(), "", "0", "ten", "²", " 5 ", 5, 1, 9]
    shown = session(preferring(graph, [1, 2]), answers)
    assert [shown.count(f"Type {what}") for what in ("X or O", "h or t", "a number")] == [1, 1, 4]
    assert re.findall(r"Square (\d) is taken", shown) == ["5", "1"]
    assert "bot plays O on square 2." in shown


def test_with_gravity_a_move_is_a_column(session):
    falling = graph_of(Board(rows=3, columns=4, line=3, gravity=True, misere=True))
    shown = session(preferring(falling, [5, 10, 12]), ["Ada", "X", WINS_TOSS, 1, 1, 1, 5, 2, 3])
    assert "Whoever completes a line loses." in shown
    assert "bot plays O in column 1." in shown
    assert "Column 1 is full. Choose another.\n" in shown
    assert "Type a number from 1 to 4." in shown
    assert "   X | O | X | O \n   1   2   3   4" in shown
    assert "bot wins." in shown  # Ada has made the diagonal 1, 6, 11


def test_an_opponent_with_no_legal_move_forfeits(graph, session):
    mute = replace(player("random", graph), policy=np.zeros(len(graph.child)))
    assert "forfeits. You win, Ada!" in session(mute, ["Ada", "X", LOSES_TOSS])


@pytest.mark.parametrize("mark", "XO")
def test_perfect_never_loses_whoever_starts(graph, session, mark):
    squares = np.random.default_rng(0).permuted(np.tile(np.arange(1, 10), (40, 5)), axis=1)
    for seed, moves in enumerate(squares):
        shown = session(player("perfect", graph), ["Ada", mark, "h", *moves], seed)
        assert "Another game?" in shown
        assert "Congratulations" not in shown


def test_piped_input_a_seed_and_a_name_that_looks_like_markup():
    typed = "[bold]Zoë\r\nx\r\nHeads\r\n" + "\r\n".join("123456789")
    first, again = (noughts("play", "--seed", 4, stdin=typed) for _ in range(2))
    assert (first.returncode, first.stderr, first.stdout) == (0, "", again.stdout)
    assert "Hello, [bold]Zoë." in first.stdout
    assert "random plays O" in first.stdout


def test_ctrl_c_leaves_quietly():
    def hear_ctrl_c():
        # Tests started in the background ignore SIGINT, and the game would inherit that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "play"], text=True, preexec_fn=hear_ctrl_c, **pipes) as game:
        assert "Welcome" in game.stdout.readline()
        game.send_signal(signal.SIGINT)
        assert (game.wait(30), game.stderr.read()) == (0, "")
