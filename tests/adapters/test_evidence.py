"""Only a proof says "unbeatable". Code is followed through its draws and its memory, or is not."""

import datetime
import json
import logging
import math
import os
import random
import secrets
import sys
import threading
import time
import timeit
from collections import deque
from fractions import Fraction
from functools import cache, partial
from itertools import count
from pathlib import Path
from random import random as imported_before
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

import noughts
from noughts.agents.agent import Doubt
from noughts.cli import app
from noughts.judging.seats import SeatVerdict

import referee
from helpers import needs
from referee import Referee, after, mover
from variants import SMALL_BOARDS, fallible

slow = pytest.mark.slow
BEST = {
    board: tuple(
        square
        for square in referee.free(board)
        if referee.value(after(board, square), mover(board)) == referee.value(board, mover(board))
    )
    for board in Referee().reached()
    if referee.free(board)
}
OLD_GENERATOR = np.random.default_rng(1)


def free(board):
    return [square for square, mark in enumerate(board) if mark == "."]


def two(board):
    """Two right moves as O's first, where it has several, and elsewhere one."""
    return BEST[board][: 2 if board.count(".") == 8 else 1]


def as_o(code, **options):
    return noughts.verify(code, seat="O", **options)


def replays(player, line):
    """Whether O, made afresh, plays its moves of this game and loses it."""
    board = referee.EMPTY
    for square in line:
        if mover(board) == "O" and player(board) != square - 1:
            return False
        board = after(board, square - 1)
    return referee.winner(board) == "X"


def shuffled(shuffle, items, kind=list):
    items = kind(items)
    shuffle(items)
    return items


def by_roulette(moves):
    left = random.uniform(0, len(moves))
    return next(move for move in moves if (left := left - 1) < 0)


FAIR_DRAWS = {
    "choice": lambda moves: random.choice(moves),
    "randint": lambda moves: moves[random.randint(0, len(moves) - 1)],
    "sample": lambda moves: random.sample(moves, 1)[0],
    "shuffle": lambda moves: shuffled(random.shuffle, moves)[0],
    "a coin": lambda moves: moves[0] if random.random() < 0.5 else moves[-1],
    "a coin imported before": lambda moves: moves[0] if imported_before() > 0.5 else moves[-1],
    "a scaled float": lambda moves: moves[int(random.random() * len(moves))],
    "roulette": by_roulette,
    "weights": lambda moves: random.choices(moves, [3] * len(moves))[0],
    "a generator that was seeded before": lambda moves: OLD_GENERATOR.choice(moves),
    "secrets": secrets.choice,
    "numpy's choice": lambda moves: np.random.choice(moves),
    "numpy's weights": lambda moves: np.random.choice(moves, p=np.ones(len(moves)) / len(moves)),
    "numpy's coin": lambda moves: moves[0] if np.float64(0.5) > np.random.rand() else moves[-1],
    "numpy's shuffle": lambda moves: shuffled(np.random.shuffle, moves)[0],
    "a new generator": lambda moves: moves[np.random.default_rng().integers(len(moves))],
    "its permutation": lambda moves: np.random.default_rng().permutation(moves)[0],
    "a shuffle of a deque": lambda moves: shuffled(np.random.shuffle, moves, deque)[0],
}


@pytest.mark.parametrize("draw", FAIR_DRAWS.values(), ids=FAIR_DRAWS)
def test_a_draw_is_followed_and_gives_the_exact_odds(draw):
    state = random.getstate()
    verdict = as_o(lambda board: draw(two(board)))
    assert (verdict.unbeatable, verdict.evidence, verdict.caveats) == (True, "played", [])
    assert verdict.seats["O"].odds["random"] == pytest.approx(odds_of_two())
    assert random.getstate() == state


@pytest.mark.parametrize(
    "pick",
    [
        lambda board, moves: random.Random(board).choice(moves),
        lambda board, moves: np.random.default_rng(3).permutation(moves)[0],
        lambda board, moves: np.random.seed(3) or np.random.choice(moves),
    ],
)
def test_a_generator_that_is_seeded_within_the_call_makes_no_draw(pick):
    agent = noughts.load(lambda board: pick(board, free(board)), seat="O")
    for board in ("X........", "....X....", ".......X."):
        assert agent.moves(board) == [pick(board, free(board)) + 1]


def test_an_outcome_that_no_real_generator_gives_is_no_loss():
    def move(board):
        return free(board)[0] if 0 < random.random() < 1e-30 else BEST[board][0]

    assert as_o(move).evidence == "played"


@slow
def test_every_order_of_a_long_shuffle_is_followed_if_calls_are_cheap():
    def move(board):
        squares = shuffled(random.shuffle, range(7) if board == "X........" else [0])
        return 1 if squares == [3, 1, 4, 0, 5, 2, 6] else BEST[board][0]

    always = referee.odds(referee.free, lambda b: [1] if b == "X........" else BEST[b][:1])[0]
    assert as_o(move).seats["O"].odds["random"].loss == pytest.approx(float(always) / 5040)


@cache
def odds_of_two():
    return referee.odds(referee.free, two)[::-1]


@pytest.mark.parametrize("coin", [random.random, lambda: np.random.default_rng().random()])
def test_one_slip_in_a_million_is_found_with_its_exact_chance(coin):
    def move(board):
        return 1 if board == "X........" and coin() < 1e-6 else BEST[board][0]

    found = as_o(move).seats["O"]
    always = referee.odds(referee.free, lambda b: [1] if b == "X........" else BEST[b][:1])[0]
    assert found.losing_line[:2] == [1, 2]
    assert found.odds["random"].loss == pytest.approx(float(always * Fraction(1, 10**6)), rel=1e-6)


def test_a_slow_call_is_forked_at_its_draw_and_not_run_again(tmp_path):
    def move(board):
        if board == ".X.......":
            with log.open("a") as file:
                print(board, file=file)
            time.sleep(0.03)
        return random.choice(BEST[board][: 4 if board == ".X......." else 1])

    log = tmp_path / "calls"
    agent = noughts.load(move, seat="O")
    assert agent.moves(".X.......") == [square + 1 for square in BEST[".X......."]]
    calls = len(log.read_text().split())
    assert 0 < calls < len(BEST[".X......."])


def test_a_call_that_is_forked_at_its_draw_is_proved():
    def move(board):
        time.sleep(0.03 * (board == "X........"))
        return random.choice(two(board) * 2)

    assert as_o(move).evidence == "played"


def until_free(board):
    while (square := random.randrange(9)) not in BEST[board]:
        pass
    return square


def in_a_thread(board):
    thread = threading.Thread()
    thread.start()
    thread.join()
    return BEST[board][0]


def choosing_in_a_print(board):
    print("I play", move := BEST[board][0] if time.time() > 0 else None)
    return move


def keeping_the_time(board):
    notes = SimpleNamespace()
    notes.began = time.time() * 1000
    return BEST[board][is_late(notes)]


def is_late(notes):
    return notes.began < 0


def logging_a_draw(board):
    try:
        json.dumps(random.random())
    except TypeError:
        return free(board)[0]
    return BEST[board][0]


UNSEEN = {
    "urandom": lambda board: BEST[board][os.urandom(1)[0] // 256],
    "a process id": lambda board: BEST[board][os.getpid() < 0],
    "a hash": lambda board: BEST[board][hash(board) == 1],
    "an address": lambda board: BEST[board][id(board) == 1],
    "a clock in a partial": lambda board, now=partial(time.time): BEST[board][now() < 0],  # noqa: B008
    "a name that it works out": lambda board: BEST[board][getattr(time, "ti" + "me")() < 0],
    "a string that it runs": lambda board: BEST[board][eval("0")],
    "a device": lambda board: BEST[board][len(Path("/proc/uptime").read_text()) < 0],
    "a time that it prints": lambda board: print(time.time()) or BEST[board][0],
    "a normal number": lambda board: BEST[board][random.gauss(0, 1) > 99],
    "an array of numbers": lambda board: BEST[board][int(np.random.rand(9).max())],
    "a long shuffle": lambda board: BEST[board][min(shuffled(random.shuffle, range(12)))],
    "a draw for json": lambda board: BEST[board][len(json.dumps(random.random())) > 99],
    "draws without end": until_free,
    "the clock": lambda board: BEST[board][time.time() < 0],
    "the date": lambda board: BEST[board][datetime.datetime.now().year < 1000],
    "a function of the time": lambda board: BEST[board][math.log(time.time()) < 0],
    "a choice in a print": choosing_in_a_print,
    "a time that it keeps": keeping_the_time,
    "a stopwatch": lambda board: BEST[board][timeit.timeit(int, number=1) > 99],
    "numpy's date": lambda board: BEST[board][int(np.datetime64("now") < np.datetime64("2000"))],
    "a clock that it holds": lambda board, now=datetime.datetime.now: BEST[board][now().year < 1],
    "a draw that it can't log": logging_a_draw,
    "a thread": in_a_thread,
}


@pytest.mark.slow
@pytest.mark.parametrize("code", UNSEEN.values(), ids=UNSEEN)
def test_what_is_not_followed_leaves_it_undecided(code):
    verdict = as_o(code)
    assert (verdict.unbeatable, verdict.stopped_by, verdict.perfect) == (None, "sampled", None)
    assert (bool(verdict), verdict.evidence, verdict.secures_value) == (False, None, None)
    assert "unbeatable" not in f"{verdict!r} {verdict.headline} {verdict._repr_html_()}"


@slow
def test_pytorch_may_be_imported_but_any_use_needs_a_declaration(bot):
    needs("torch")
    assert as_o(bot("import torch")).evidence == "played"
    spec = bot("import torch\ntorch.manual_seed(1)", "BEST[board][int(torch.zeros(1))]")
    assert "uses `torch.zeros` (bot.py:6)" in as_o(spec).caveats[0]
    assert as_o(spec, deterministic=True).evidence == "declared"


@slow
def test_a_declaration_covers_a_draw_or_the_clock_but_no_answer_that_varies():
    for name in ("urandom", "the clock"):
        assert as_o(UNSEEN[name], deterministic=True).evidence == "declared"
    assert as_o(until_free, deterministic=True).stopped_by == "erratic"


def test_printing_sleeping_and_reading_a_file_are_fine():
    def move(board):
        print(f"{len(Path(__file__).read_text(encoding='utf-8')):,}", json.dumps({"at": board}))
        logging.getLogger("bot").warning("%s", board)
        time.sleep(0)
        return BEST[board][0]

    assert as_o(move).evidence == "played"


# Each of these remembers X's first square, and slips in one position if that was the third.


def slips(first, board):
    return 0 if first == 2 and board == "..X.O.X.." else BEST[board][0]


class InAnAttribute:
    def __init__(self):
        self.log = [{"first": None}]

    def move(self, board):
        if board.count(".") == 8:
            self.log[0]["first"] = board.index("X")
        return slips(self.log[0]["first"], board)


def in_a_closure(keep=lambda first: [first], recall=lambda kept: kept[0]):
    kept = None

    def move(board):
        nonlocal kept
        kept = keep(board.index("X")) if kept is None else kept
        return slips(recall(kept), board)

    return move


def in_an_array():
    first = np.zeros(9)

    def move(board):
        first[board.index("X")] += not first.any()
        return slips(first.argmax(), board)

    return move


def in_the_environment():
    os.environ.pop("FIRST_SQUARE", None)
    return lambda b: slips(int(os.environ.setdefault("FIRST_SQUARE", str(b.index("X")))), b)


def in_a_generator():
    def game():
        board = yield
        first = board.index("X")
        while True:
            board = yield slips(first, board)

    next(turns := game())
    return lambda board: turns.send(board)


def in_a_cache():
    now = [None]
    first = cache(lambda: now[0].index("X"))
    names = {"first": first, "now": now, "slips": slips}
    exec(
        "def move(b):\n    now[0] = b\n    f, now[0] = first(), None\n    return slips(f, b)", names
    )
    return names["move"]


def in_a_cached_list():
    names = {"seen": cache(lambda: []), "slips": slips}
    exec("def move(b):\n    seen().append(b)\n    return slips(seen()[0].index('X'), b)", names)
    return names["move"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: InAnAttribute().move,
        *(pytest.param(make, marks=slow) for make in (in_a_closure, in_an_array, in_a_generator)),
        *(pytest.param(make, marks=slow) for make in (in_a_cache, in_a_cached_list)),
    ],
)
def test_whatever_it_remembers_each_game_starts_afresh(make):
    found = as_o(make()).seats["O"]
    assert (found.suboptimal, found.losing_line) == (1, [3, 5, 7, 1, 9, 2, 6])
    assert replays(make(), found.losing_line)


def test_a_memory_in_the_environment_is_no_proof():
    assert "uses `os.environ`" in as_o(in_the_environment()).caveats[0]


@slow
def test_a_callable_starts_from_the_state_in_which_it_was_passed_and_is_left_so():
    fresh, used = in_a_closure(), in_a_closure()
    used("X........")
    assert as_o(used).evidence == "played"
    assert replays(fresh, as_o(fresh).seats["O"].losing_line)


@slow
def test_changes_to_a_large_table_count_even_if_they_cancel_out():
    def toggling():
        table = dict.fromkeys(range(5000), False)

        def move(board):
            table[0] ^= board.count(".") == 6
            return free(board)[0] if table[0] and board.count(".") == 4 else BEST[board][0]

        return move

    assert replays(toggling(), as_o(toggling()).seats["O"].losing_line)


class Moody:
    def __init__(self):
        self.is_careless = random.random() < 1e-6

    def move(self, board):
        return free(board)[0] if self.is_careless else BEST[board][0]


@slow
def test_a_draw_in_a_constructor_is_followed():
    assert as_o(Moody).seats["O"].losing_line == [1, 2, 4, 3, 7]


@slow
def test_a_search_whose_table_our_questions_would_warm_is_beaten():
    def capped():
        table = {}

        def value(board, nodes):
            if board not in table:
                if next(nodes) > 1500:
                    raise TimeoutError
                replies = [-value(after(board, n), nodes) for n in referee.free(board)]
                table[board] = max(replies, default=-bool(referee.winner(board)))
            return table[board]

        def move(board):
            nodes = count()
            try:
                return min(free(board), key=lambda n: value(after(board, n), nodes))
            except TimeoutError:
                return free(board)[0]

        return move

    assert replays(capped(), as_o(capped()).seats["O"].losing_line)


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """Write a file whose `move` plays well, after some lines of the test's own."""
    monkeypatch.chdir(tmp_path)
    Path("best.json").write_text(json.dumps(BEST))

    def write(top, answer="BEST[board][0]"):
        start = "import json, os, random, time\nBEST = json.load(open('best.json'))\n"
        Path("bot.py").write_text(f"{start}{top}\ndef move(board):\n    return {answer}\n")
        return "bot.py:move"

    return write


@pytest.mark.parametrize(
    ("top", "stopped_by"),
    [
        ("STYLE = random.random()", "sampled"),
        pytest.param("random.seed(1); STYLE = random.random()", None, marks=slow),
        pytest.param("random.seed(time.time()); STYLE = random.random()", "sampled", marks=slow),
        pytest.param("STYLE = [0, 1][int(time.time()) % 2]", "sampled", marks=slow),
        pytest.param("import tempfile, pandas", None, marks=slow),
        pytest.param("import pandas; pandas.Series([1, 2]).sample()", "sampled", marks=slow),
        pytest.param("from scipy import stats; stats.norm.rvs()", "sampled", marks=slow),
        pytest.param("def log(x): return x\nSTYLE = log(os.getpid())", "sampled", marks=slow),
    ],
)
def test_what_a_file_draws_as_it_loads_counts_unless_it_is_seeded(bot, top, stopped_by):
    assert as_o(bot(top)).stopped_by == stopped_by


@slow
def test_a_folder_of_the_users_is_no_library_whatever_its_name(bot):
    bot("STYLE = random.random()")
    Path("class-packages").mkdir()
    Path("bot.py").rename("class-packages/bot.py")
    assert as_o("class-packages/bot.py:move").stopped_by == "sampled"


def test_a_setting_that_its_game_would_have_changed_leaves_it_undecided(bot):
    spec = bot("STYLE = 0\nif input('Easy?'):\n    STYLE = -1", "BEST[board][STYLE]")
    assert "reads `STYLE`, which its game sets after line 4" in as_o(spec).caveats[0]


def test_a_memory_on_disk_is_noticed(bot):
    spec = bot("", "open('last', 'w').close() or open('last').read() or BEST[board][0]")
    assert "writes the file last (bot.py:5)" in as_o(spec).caveats[0]


def test_every_output_says_the_same_of_an_undecided_agent(bot):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--seat", "O"], catch_exceptions=False)

    spec = bot("", "BEST[board][time.time() < 0]")
    shown, printed = run("verify", spec, "--html", "page.html"), run("verify", spec, "--json")
    assert (shown.exit_code, printed.exit_code) == (4, 4)
    assert shown.stdout.startswith("bot.py:move is undecided as O.")
    assert json.loads(printed.stdout)["seats"]["O"]["stopped_by"] == "sampled"
    assert "<title>bot.py:move is undecided" in Path("page.html").read_text("utf-8")
    assert "It uses `time.time` (bot.py:5)" in run("export", spec).stderr
    row = run("grade", spec).stdout.splitlines()[1]
    assert row.startswith("bot.py:move,undecided,")
    assert ",,sampled,bot.py,0.000000," in row
    assert (
        json.loads(run("verify", spec, "--json", "--deterministic").stdout)["evidence"]
        == "declared"
    )


PROGRAM = """import sys
for turn, line in enumerate(sys.stdin):
    board = line.strip()
    print(1 + ({}), flush=True)
"""


def program(bot, answer, top=""):
    bot(top + PROGRAM.format(answer))
    return f"cmd:{sys.executable} bot.py"


def test_a_program_needs_a_declaration(bot):
    spec = program(bot, "BEST[board][0]")
    assert as_o(spec).stopped_by == "sampled"
    assert as_o(spec, deterministic=True).evidence == "declared"


@slow
def test_a_program_is_beaten_only_by_a_game_that_it_plays_from_its_start(bot):
    assert as_o(program(bot, "BEST[board][0] if turn < 4 else board.index('.')")).unbeatable is None
    # Each start draws differently, as a random program does, yet the test repeats.
    seeded = "with open('starts', 'a') as log:\n    log.write('.')\n    random.seed(log.tell())\n"
    slipping = program(
        bot, "1 if board == 'X........' and random.random() < 0.3 else BEST[board][0]", seeded
    )
    assert as_o(slipping, deterministic=True).seats["O"].losing_line[:2] == [1, 2]


@slow
def test_a_program_that_is_slow_only_to_start_is_asked_as_often_as_any(bot):
    top = "import itertools\ntime.sleep(0.3)\nasked = itertools.count(1)\n"
    tenth_time = "1 if board == 'X........' and next(asked) == 10 else BEST[board][0]"
    assert as_o(program(bot, tenth_time, top), deterministic=True).unbeatable is None


def test_no_seat_is_unbeatable_without_evidence():
    with pytest.raises(TypeError):
        SeatVerdict(unbeatable=True, basis="data", game_value=0)
    assert SeatVerdict(basis=Doubt("sampled", ""), game_value=0).unbeatable is None
    assert SeatVerdict(basis="data", game_value=0, losing_line=[1]).unbeatable is False


@pytest.mark.xdist_group("search")
@pytest.mark.parametrize(
    "board",
    [*SMALL_BOARDS[:2], *(pytest.param(board, marks=slow) for board in SMALL_BOARDS[2:])],
    ids=lambda board: board.name,
)
def test_a_budget_that_does_not_run_out_changes_nothing(board):
    rules = Referee(**board.model_dump())
    agent = fallible(rules, 5, 0.03)
    table = {text: agent(text) for text in rules.reached() if rules.free(text)}

    width = board.columns if board.gravity else board.squares

    def move(text):
        return secrets.choice(table[text]) % width

    options = {"board": board.name, "receives": "text", "rows_from": "top", "count_from": 0}
    verdict = noughts.verify(move, **options)
    within_budget = noughts.verify(move, budget=600, **options)
    assert within_budget.to_dict() | {"notes": []} == verdict.to_dict() | {"notes": []}
    for seat, found in verdict.seats.items():
        assert found.losing_line == rules.losing_line(agent, seat)
        assert found.unbeatable == (found.losing_line is None)
