"""`noughts check --board` finds the usual slips, and no command takes a game that has one."""

import itertools
import re
from collections import namedtuple

import pytest

import noughts
from noughts.core.graph import graph_of
from noughts.games.catalog import OwnSettings, check_game, game_of
from noughts.games.own.rules import spelt_out
from noughts.games.own.source import MERGED, OpenSpielGame

from helpers import assert_refused, needs
from helpers import noughts as command
from own_games import FOLDER, TicTacToe, path_of

NIM = """\
import random


class Nim:
    def start(self):
        return (3, 4), "X"

    def turn(self, position):
        return position[1]

    def moves(self, position):
        return [(heap, n) for heap, size in enumerate(position[0]) for n in range(1, size + 1)]

    def play(self, position, move):
        heaps = list(position[0])
        heaps[move[0]] -= move[1]
        return tuple(heaps), "XO"[position[1] == "X"]

    def winner(self, position):
        return None if any(position[0]) else "XO"[position[1] == "X"]

    def canonical(self, position):
        return tuple(sorted(position[0])), position[1]
"""
CHANGING = """
class Heaps(list):
    def __hash__(self):
        return hash(tuple(self))

class Game(Nim):
    def start(self):
        return Heaps([3, 4]), "X"

    def play(self, position, move):
        position[0][move[0]] -= move[1]
        return position[0], "XO"[position[1] == "X"]
"""
SLIPS = {
    "a mutable position": ('return (3, 4), "X"', 'return [3, 4], "X"', "mutable.*\\[3, 4\\]"),
    "rules that vary": ("-= move[1]", "-= random.choice([1, move[1]])", "two answers"),
    "two moves with one name": ("return [(heap", 'return ["(0, 1)"] + [(heap', "name '\\(0, 1\\)'"),
    "a false symmetry": ("tuple(sorted(position[0]))", "(sum(position[0]), 0)", "`canonical` gave"),
    "an exception": ("-= move[1]", "-= move[1] + 0 // heaps[0]", "line 16.*ZeroDivision"),
    "a winner that is no seat": ('else "XO"[position[1] == "X"]', "else 1", "`winner` gave 1"),
    "a name that varies": ("[(heap, n) for", '[frozenset({"a", (heap, n)}) for', "varies from run"),
    "O first": ('(3, 4), "X"', '(3, 4), "O"', "X has no move"),
    "no new position": ("return tuple(heaps),", "tuple(heaps),", "`play` gave None"),
}


def problem(tmp_path, source, name="Nim"):
    (tmp_path / "nim.py").write_text(source)
    claims = list(check_game(OwnSettings(rules=f"{tmp_path}/nim.py:{name}")))
    return claims[-1][1]


def test_a_sound_game_passes(tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    done = command("check", "--board", "nim.py:Nim", cwd=tmp_path)
    assert (done.returncode, done.stdout.count("ok ")) == (0, 4)


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_shown_with_its_position(tmp_path, slip):
    old, new, words = SLIPS[slip]
    found = problem(tmp_path, NIM.replace(old, new))
    assert "in the position" in found
    assert re.search(words, found)


def test_a_play_that_changes_its_argument_stops_the_check_and_every_verdict(tmp_path):
    (tmp_path / "nim.py").write_text(NIM + CHANGING)
    done = command("check", "--board", "nim.py:Game", cwd=tmp_path)
    assert (done.returncode, "`play` changed its argument" in done.stdout) == (1, True)
    done = command("verify", "perfect", "--board", "nim.py:Game", cwd=tmp_path)
    assert_refused(done, "`play` changed its argument")


def test_equal_moves_of_two_positions_are_not_confused():
    take, burn = (namedtuple(name, "stones") for name in ("Take", "Burn"))

    class Game(TicTacToe):
        def moves(self, board):
            return [(take if board.count(".") > 7 else burn)(1)]

        def play(self, board, move):
            return board.replace(".", "X" if isinstance(move, take) else "O", 1)

    line = noughts.verify("random", board=Game(), seat="X").seats["X"].losing_line
    assert [type(move) for move in line] == [take, take, burn, burn, burn, burn]


def test_a_key_holds_no_address_and_no_order_of_a_set():
    class Position:
        def __init__(self, *marks):
            self.marks = frozenset(marks)

    assert spelt_out(Position(0, 8)) == spelt_out(Position(8, 0)) != spelt_out(Position(8))


@pytest.mark.slow
def test_a_game_with_no_end_to_its_positions_is_told_so(tmp_path):
    counting = """
class Game:
    def start(self): return 0, 0
    def turn(self, position): return "XO"[position[1] % 2]
    def moves(self, position): return [-1, 0, 1]
    def play(self, position, step): return position[0] + step, position[1] + abs(step)
    def winner(self, position): return "X" if position[0] == 3 else None
"""
    assert "no end to them" in problem(tmp_path, counting, "Game")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Disappearing", "DotsAndBoxes", "Hex", "Morris", "Ultimate"])
def test_the_examples_pass(name):
    assert command("check", "--board", path_of(name)).returncode == 0


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ("none.py:Game", "there is no file none.py"),
        (f"{FOLDER}/hex.py", "hex.py:Hex"),
        (f"{FOLDER}/hex.py:Hexx", "Hex"),
        (object(), "needs the method `start"),
    ],
)
def test_a_game_that_is_named_wrongly(board, words):
    with pytest.raises(noughts.InputError, match=words):
        noughts.solve(board=board)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pig", "no chance"),
        ("phantom_ttt", "nothing hidden"),
        ("matrix_rps", "turns"),
        ("nope", "load"),
    ],
)
def test_openspiel_games_that_have_no_proof_are_refused(name, words):
    needs("pyspiel")
    with pytest.raises(noughts.InputError, match=words):
        game_of(f"openspiel:{name}")


def test_openspiels_games_have_the_positions_and_odds_of_ours():
    needs("pyspiel")
    assert len(graph_of(game_of("openspiel:tic_tac_toe")).code) == 5478
    odds = noughts.odds("random", board="openspiel:hex(board_size=3)")["X"]
    assert odds == pytest.approx((2 / 3, 0, 1 / 3))


SMALL = {
    "breakthrough": ["(rows=4,columns=2)", "(rows=3,columns=3)"],
    "clobber": ["(rows=3,columns=3)"],
    "connect_four": ["(rows=2,columns=4,x_in_row=3)"],
    "dots_and_boxes": ["(num_rows=1,num_cols=2)", "(num_rows=2,num_cols=2,utility_margin=true)"],
    "hex": ["(board_size=3)", "(board_size=3,swap=true)", "(board_size=3,string_rep=explicit)"],
    "mnk": ["(m=3,n=3,k=3)"],
    "nim": ["(pile_sizes=2;3;4)", "(pile_sizes=2;3;4,is_misere=false)"],
    "tic_tac_toe": [""],
    "y": ["(board_size=4)"],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", [name + size for name in MERGED for size in SMALL[name]])
def test_openspiel_states_that_are_taken_for_one_position_have_one_future(name):
    """Each way into a position must lead on to the same positions, which makes a bisimulation."""
    needs("pyspiel")
    game, futures = OpenSpielGame(f"openspiel:{name}"), {}
    waiting = [game.start()]
    for position in waiting:
        following = [game.play(position, move) for move in game.moves(position)]
        future = game.winner(position), list(map(str, following))
        if position not in futures:
            waiting += following
        assert futures.setdefault(position, future) == future
    assert len(futures) < len(waiting)


def test_other_openspiel_games_keep_every_history_apart():
    needs("pyspiel")
    game = OpenSpielGame("openspiel:go(board_size=3)")
    ends = {
        game.play(game.play(game.play(game.start(), first), 4), last)
        for first, last in itertools.permutations([0, 8])
    }
    assert len(ends) == 2
