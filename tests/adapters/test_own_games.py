"""Code that plays a user's own game gets positions, returns moves, and meets the usual rules."""

import importlib
import random
import runpy
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import noughts
from noughts import InputError

slow = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples" / "games"
# Take one to three counters, and win by taking the last. X wins by leaving a multiple of four.
NIM = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Heap:
    counters: int
    turn: str

class Nim:
    def start(self): return Heap(10, "X")
    def turn(self, heap): return heap.turn
    def moves(self, heap): return [n for n in (1, 2, 3) if n <= heap.counters]
    def play(self, heap, n): return Heap(heap.counters - n, "XO"[heap.turn == "X"])
    def winner(self, heap): return None if heap.counters else "XO"[heap.turn == "X"]
"""
# The two may wait for ever, and whoever resigns has lost.
STANDOFF = """
class Standoff:
    def start(self): return "X", None
    def turn(self, position): return position[0]
    def moves(self, position): return ["wait", "pause", "resign"]
    def winner(self, position): return position[1]
    def play(self, position, move):
        other = "XO"[position[0] == "X"]
        return other, other if move == "resign" else None
"""


@pytest.fixture(autouse=True)
def _games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nim.py").write_text(NIM)
    Path("standoff.py").write_text(STANDOFF)


def verify(source, board="nim.py:Nim", seat="X", **options):
    Path("bot.py").write_text(f"import random, time\n{source}")
    spec = "bot.py:Bot" if "class Bot" in source else "bot.py:move"
    return noughts.verify(spec, board=board, seat=seat, **options)


def test_a_pure_function_is_proved_and_gets_the_games_own_class():
    source = """
from nim import Heap
def move(position):
    assert position == Heap(position.counters, position.turn)
    return position.counters % 4 or 1
"""
    verdict = verify(source, seat="both")
    assert (verdict.seats["X"].unbeatable, verdict.seats["O"].unbeatable) == (True, False)
    assert verdict.seats["X"].evidence == "played"
    assert verdict.seats["O"].losing_line == [2, 1, 3, 1, 3]


def test_it_may_be_told_its_moves_and_its_mark():
    source = """
def move(heap, legal_moves, player):
    assert player == heap.turn
    return next(n for n in legal_moves if (heap.counters - n) % 4 == 0)
"""
    assert verify(source)


@slow
@pytest.mark.parametrize("ties", ["random.choice([{}])", "{{{}}}", "[{}]"])
def test_every_tied_move_counts(ties):
    def tied(*moves):
        source = f"def move(position): return {ties.format(str(moves)[1:-1])}"
        return verify(source, "standoff.py:Standoff")

    assert tied("wait", "pause").evidence == "played"
    assert tied("wait", "pause", "resign").seats["X"].losing_line == ["resign"]


def test_a_rare_draw_is_followed():
    source = "def move(heap): return heap.counters % 4 * (random.random() > 1e-9) or 1"
    assert verify(source).unbeatable is False


@slow
@pytest.mark.parametrize("answer", ["7", "None", "[]", "[3, 7]", "(3,)", "'3'", "{3: 1.0}"])
def test_an_illegal_move_is_an_error_or_a_forfeit(answer):
    source = f"def move(heap): return {answer} if heap.counters == 7 else heap.counters % 4"
    with pytest.raises(InputError, match=r'after the moves \["1", "2"\].*no legal move.*forfeit'):
        verify(source)
    assert verify(source, faults="forfeit").seats["X"].losing_line == [2, 1]


def test_a_crash_names_its_line_and_its_position():
    source = "def move(heap): return heap.counters % 4 + 0 // (heap.counters - 7)"
    with pytest.raises(InputError, match=r'ZeroDivisionError.*bot.py:2.*\["1", "2"\]'):
        verify(source, faults="forfeit")


def test_unknown_code_needs_a_declaration():
    source = "def move(heap): return heap.counters % 4 + (time.time() < 0)"
    assert verify(source).stopped_by == "sampled"
    assert verify(source, deterministic=True).evidence == "declared"


COUNTS_TURNS = """
class Bot:
    def __init__(self): self.turns = 0
    def move(self, position):
        self.turns += 1
        return {}
"""


def test_state_is_played_out_where_no_position_repeats():
    assert verify(COUNTS_TURNS.format("position.counters % 4")).evidence == "played"
    tires = COUNTS_TURNS.format("position.counters % 4 if self.turns < 2 else 1")
    assert verify(tires).unbeatable is False


@pytest.mark.parametrize("options", [{}, {"stateful": True}])
@pytest.mark.parametrize(
    "source",
    [
        COUNTS_TURNS.format("'wait' if self.turns < 10**9 else 'resign'"),
        "seen = []\ndef move(p):\n    seen.append(p)\n    return 'wait' * (len(seen) < 1e9)",
    ],
    ids=["instance", "global"],
)
def test_state_leaves_it_undecided_where_positions_repeat(source, options):
    assert verify(source, "standoff.py:Standoff", **options).unbeatable is None


@pytest.mark.parametrize("options", [{}, {"stateful": True}])
def test_code_with_state_that_really_loses_is_beatable_where_positions_repeat(options):
    verdict = verify(COUNTS_TURNS.format("'resign'"), "standoff.py:Standoff", **options)
    assert (verdict.unbeatable, verdict.seats["X"].losing_line) == (False, ["resign"])


@pytest.mark.parametrize("options", [{}, {"deterministic": True}])
@pytest.mark.parametrize(
    "source",
    [
        COUNTS_TURNS.format("'wait' if self.turns < 3 else 'resign'"),
        "seen = {}\ndef move(p):\n    return 'resign' if p in seen else seen.setdefault(p, 'wait')",
    ],
    ids=["count", "mapping"],
)
def test_a_loss_on_a_later_visit_to_a_position_is_never_proved_away(source, options):
    assert not verify(source, "standoff.py:Standoff", **options)


@slow
def test_the_order_of_a_set_of_moves_is_tried_in_other_processes():
    source = "def move(position): return next(iter({'wait', 'pause', 'resign'}))"
    assert verify(source, "standoff.py:Standoff").unbeatable is False


@dataclass(frozen=True)
class Pile:
    counters: int
    turn: str


class Subtraction:
    def start(self):
        return Pile(5, "X")

    def turn(self, pile):
        return pile.turn

    def moves(self, pile):
        return {n for n in (1, 2) if n <= pile.counters}

    def play(self, pile, n):
        return Pile(pile.counters - n, "XO"[pile.turn == "X"])

    def winner(self, pile):
        return None if pile.counters else "XO"[pile.turn == "X"]


def test_a_game_and_a_function_may_both_be_in_memory():
    def move(pile):
        return pile.counters % 3 if isinstance(pile, Pile) else random.choice([1, 2])

    agent = noughts.load(move, board=Subtraction(), seat="X")
    assert noughts.verify(agent).evidence == "played"
    assert agent.moves(Pile(5, "X")) == [2]


@slow
def test_the_losing_line_on_morris_is_a_real_game():
    shutil.copy(EXAMPLES / "morris.py", "morris.py")
    source = "from morris import Morris\ndef move(position): return min(Morris().moves(position))"
    line = verify(source, "morris.py:Morris", "O").seats["O"].losing_line
    game = runpy.run_path("morris.py")["Morris"]()
    position = game.start()
    for move in line:
        assert game.turn(position) == "X" or move == min(game.moves(position))
        position = game.play(position, move)
    assert game.winner(position) == "X"


SEARCHES_OPENSPIEL = """
memo = {}
def value(state):
    if (key := str(state)) not in memo:
        values = [value(state.child(action)) for action in state.legal_actions()]
        best = max if state.current_player() == 0 else min
        memo[key] = best(values) if values else state.returns()[0]
    return memo[key]
def move(state):
    if state.history() == HISTORY:
        return 8
    return next(one for one in state.legal_actions() if value(state.child(one)) == value(state))
"""


@pytest.mark.parametrize(("history", "line"), [(None, None), ([2, 4, 0], [2, 4, 0, 8, 1])])
def test_a_bot_for_openspiel_gets_its_state_with_the_real_history(history, line):
    pytest.importorskip("pyspiel")
    verdict = verify(f"HISTORY = {history}{SEARCHES_OPENSPIEL}", "openspiel:tic_tac_toe", "O")
    assert (verdict.unbeatable, verdict.seats["O"].losing_line) == (line is None, line)


def test_a_method_of_the_game_that_a_position_leads_to_is_examined():
    Path("nim.py").write_text(
        NIM.replace("    turn: str\n", "    turn: str\n    game: object\n")
        .replace('"X")', '"X", Nim)', 1)
        .replace('"X"])', '"X"], Nim)', 1)
        + "    def hint(heap): return heap.counters % 4 if time.time() else 1\nimport time\n"
    )
    verdict = verify("def move(position): return position.game.hint(position)")
    assert (verdict.unbeatable, "time.time" in verdict.caveats[0]) == (None, True)


DOORS = """
from dataclasses import dataclass, field
from typing import NamedTuple

class Open(NamedTuple): door: int
class Shut(NamedTuple): door: int

@dataclass(frozen=True)
class Room:
    marks: frozenset
    turn: str
    last: int = field(default=0, compare=False)

class Doors:
    "O marks 0 and 8 in either order. Then X wins by `Open`, which equals `Shut`."
    def start(self): return Room(frozenset(), "start")
    def turn(self, room): return "O" if room.turn == "mark" else "X"
    def winner(self, room): return room.turn if room.turn in "XO" else None
    def moves(self, room):
        if room.turn == "mark":
            return {0, 8} - room.marks
        return [Open(1), Shut(1)] if room.marks else ["go"]
    def play(self, room, move):
        if room.turn == "mark":
            return Room(room.marks | {move}, "pick" if room.marks else "mark", move)
        return Room(room.marks, {str: "mark", Open: "X", Shut: "O"}[type(move)])
"""


@slow
@pytest.mark.parametrize(
    ("opens", "is_safe"),
    [
        ("True", True),
        ("False", False),
        ("min(room.marks) == 0", True),
        ("next(iter(room.marks)) == 0", False),
        ("next(iter(room.marks)) == 8", False),
        ("room.last == 8", False),
        ("room.last == 0", False),
    ],
)
def test_equal_moves_and_equal_positions_are_told_apart(opens, is_safe):
    Path("doors.py").write_text(DOORS)
    choice = f"'go' if not room.marks else Open(1) if {opens} else Shut(1)"
    bot = f"from doors import Open, Shut\ndef move(room): return {choice}"
    assert verify(bot, "doors.py:Doors").unbeatable is is_safe


def test_an_edited_game_is_read_again_or_refused(monkeypatch):
    def wrong_door(position):
        return 3 - position[1]

    def judged(prize):
        Path("prize.py").write_text(
            f"class Prize:\n"
            f"    def start(self): return 'behind', {prize}\n"
            "    def turn(self, at): return 'X'\n"
            "    def moves(self, at): return [1, 2]\n"
            "    def play(self, at, door): return 'over', 'X' if door == at[1] else 'O'\n"
            "    def winner(self, at): return at[1] if at[0] == 'over' else None\n"
        )
        return noughts.verify(wrong_door, board="prize.py:Prize", seat="X").unbeatable

    assert (judged(1), judged(2)) == (False, False)
    monkeypatch.syspath_prepend(Path.cwd())
    importlib.import_module("prize")
    assert judged(2) is False
    with pytest.raises(InputError, match="has changed since you imported it"):
        judged(1)
    del sys.modules["prize"]
