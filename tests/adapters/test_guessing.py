"""Code as people write it is called as its author would, with no option."""

import json
import random
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

import noughts
from noughts import InputError
from noughts.cli import app

import referee
from helpers import explained

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@cache
def flawless(board):
    return max(
        referee.free(board), key=lambda n: referee.value(referee.after(board, n), mover(board))
    )


@pytest.fixture(scope="module", autouse=True)
def _solve():
    referee.value(referee.EMPTY, "X"), referee.value(referee.EMPTY, "O")


def mover(text):
    return "X" if text.count("X") == text.count("O") else "O"


@cache
def sensible(text, me=None):
    """Win, block, or else the centre, a corner or an edge."""
    me = me or mover(text)
    for mark in (me, "XO".replace(me, "")):
        for line in LINES:
            if sorted(text[square] for square in line) == [".", mark, mark]:
                return next(square for square in line if text[square] == ".")
    return next(square for square in (4, 0, 2, 6, 8, 1, 3, 5, 7) if text[square] == ".")


def as_text(cells, x, o, blank):
    return "".join({x: "X", o: "O", blank: "."}[cell] for cell in cells)


def rows_with_none(board):
    return divmod(sensible(as_text([*board[0], *board[1], *board[2]], "X", "O", None)), 3)


def one_based_with_a_spare_item(board, letter):
    return sensible(as_text([board[n] for n in range(1, 10)], "X", "O", " "), letter) + 1


def keyed_from_1(board, player, computer):
    assert player != computer
    return sensible(as_text(board.values(), "X", "O", " "), computer) + 1


def numbered_squares(board):
    return sensible("".join("." if cell == n else cell for n, cell in enumerate(board)))


def ones_and_twos(board):
    text = "".join("." if cell == 0 else "O" if cell == 2 else "X" for cell in board)
    return sensible(text) if all(isinstance(cell, int) for cell in board) else None


def one_is_me(grid):
    return divmod(sensible(as_text(grid.flatten(), 1, -1, 0), "X"), 3)


def marks_the_board(board):
    text = as_text(board, "X", "O", "")
    board[sensible(text)] = mover(text)


def returns_the_next_board(board):
    return board[: sensible(board)] + mover(board) + board[sensible(board) + 1 :]


def kaggle(obs, config):
    assert (config.rows, config["columns"], config.inarow) == (3, 3, 3)
    return sensible(as_text(obs.board, 1, 2, 0), " XO"[obs["mark"]])


class Player:
    def __init__(self, letter):
        self.letter = letter

    def evaluate(self, board):
        raise AssertionError

    def get_move(self, board):
        return sensible(board, self.letter)


class Anonymous:
    def think(self, board):
        return sensible(board)


AS_WRITTEN = [
    *(rows_with_none, one_based_with_a_spare_item, keyed_from_1, numbered_squares, ones_and_twos),
    *(one_is_me, marks_the_board, returns_the_next_board, kaggle, Player, Anonymous, Anonymous()),
    lambda player, board: sensible(board, player),
    lambda board, depth=2, mark="O": sensible(board, mark),
    lambda board, *, player: sensible(board, player),
    lambda board, legal_moves: legal_moves[legal_moves.index(sensible(board))],
    lambda board: {"position": sensible(board), "score": 0},
]


@pytest.mark.parametrize("code", AS_WRITTEN)
def test_it_is_judged_as_its_author_plays_it(code):
    for seat, found in explained(noughts.load(code), opponents=()).seats.items():
        assert (found.blunders, found.missed_wins) == faults_of_sensible(seat)
        assert found.unbeatable == (seat == "X")


@cache
def faults_of_sensible(seat):
    return referee.faults(lambda text: [sensible(text)], seat)


def test_the_note_gives_the_options_that_were_assumed():
    note = noughts.load(rows_with_none).notes[0]
    assert "--receives rows --marks=X,O,None" in note


def test_a_fault_on_one_board_is_not_explained_away_by_another_form():
    def move(board):
        return 9 // (board != "X........") and sensible("".join(board))

    with pytest.raises(InputError, match=r"ZeroDivisionError.*'X\.{8}'") as caught:
        noughts.load(move)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


class Game:
    def __init__(self):
        self.board = [" "] * 9

    def best_move(self):
        return sensible(as_text(self.board, "X", "O", " "))


@pytest.mark.parametrize(
    ("code", "call"),
    [
        (lambda board: (-7, sensible(as_text(board, "X", "O", " "))), "code(cells)[1]"),
        (Game, "code.best_move(SimpleNamespace(board=cells))"),
        (lambda game: game.best_move(), "Game.best_move(SimpleNamespace(board=cells))"),
    ],
)
def test_the_template_for_a_wrapper_works_once_its_call_is_filled_in(code, call):
    with pytest.raises(InputError, match="wrapper") as caught:
        noughts.load(code)
    names = {"code": code, "Game": Game, "SimpleNamespace": SimpleNamespace}
    exec(str(caught.value).partition("\n\n")[2].replace("...  #", f"{call}  #"), names)
    assert noughts.load(names["for_noughts"]).moves("XX..O....") == [3]


def script(source):
    names = {"sensible": sensible, "as_text": as_text, "np": np, "LINES": LINES}
    exec(source, names)
    return names


def is_sensible(agent):
    return noughts.verify(agent, seat="O").seats["O"].blunders == faults_of_sensible("O")[0]


GLOBAL_BOARD = """
board = [" "] * 9
def won(mark):
    return any(all(board[n] == mark for n in line) for line in LINES)
def move(cells):
    free = [n for n in (4, 0, 2, 6, 8, 1, 3, 5, 7) if cells[n] == " "]
    for mark in "OX":
        for n in sorted(free):
            cells[n] = mark
            wins, cells[n] = won(mark), " "
            if wins:
                return n
    return free[0]
"""


def test_helpers_that_read_a_global_board_see_the_position():
    names = script(GLOBAL_BOARD)
    assert is_sensible(names["move"])
    assert names["board"] == [" "] * 9
    assert "global `board`" in noughts.load(names["move"], seat="O").notes[0]


class Learner:
    """Its table has an entry only for a tuple of numbers."""

    def choose_action(self, positions, state, symbol):
        if type(state) is tuple and set(state) <= {0, 1, 2} and symbol == 2:
            return sensible(as_text(state, 1, 2, 0))
        return positions[0]


@pytest.mark.slow
def test_code_that_looks_boards_up_gets_them_as_its_keys_are_written():
    assert is_sensible(Learner)


@pytest.mark.parametrize("marks", [(-1, 1, 0), (1, 2, 0)])
def test_code_that_looks_numeric_marks_up_gets_its_own(marks):
    letters = dict(zip(marks, "XO.", strict=True))
    assert noughts.verify(lambda board: flawless("".join(letters[cell] for cell in board)))


def looking_ahead(board, depth):
    return flawless(board) if depth == 9 else sensible(board)


class Searcher:
    def __init__(self, depth):
        self.depth = depth

    def move(self, board):
        return looking_ahead(board, self.depth)


@pytest.mark.parametrize("code", [looking_ahead, Searcher])
def test_a_parameter_of_unknown_meaning_is_asked_for_and_never_guessed(code):
    with pytest.raises(InputError, match=r"`depth`.*`--arg depth=VALUE`"):
        noughts.load(code)
    with pytest.raises(InputError, match="deep"):
        noughts.load(code, args={"deep": 9})
    assert noughts.verify(code, seat="O", args={"depth": 9})
    assert is_sensible(noughts.load(code, args={"depth": 2}))


def test_a_parameter_keeps_its_default_unless_it_is_given():
    def explores(board, epsilon=0.1):
        return board.index(".") if random.random() < epsilon else flawless(board)

    assert noughts.verify(explores, seat="O").unbeatable is False
    assert noughts.verify(explores, seat="O", args={"epsilon": 0}).unbeatable is True


def test_an_argument_on_the_command_line_is_a_literal_or_else_text(tmp_path):
    (tmp_path / "bot.py").write_text(
        "def move(board, order, *, style):\n"
        "    assert style == 'no = limit'\n"
        "    return next(n for n in order if board[n] == '.')\n"
    )
    given = ["--arg", "order=[8, 7, 6, 5, 4, 3, 2, 1, 0]", "--arg", "style=no = limit"]
    result = CliRunner().invoke(app, ["verify", f"{tmp_path}/bot.py:move", "--json", *given])
    assert json.loads(result.stdout)["seats"]["X"]["losing_line"][0] == 9


def test_a_score_beside_its_move_gets_the_template():
    with pytest.raises(InputError, match="for_noughts"):
        noughts.load(lambda board: (0, sensible(board)))


def test_a_policy_may_have_a_value_beside_it():
    assert is_sensible(lambda board: (np.eye(9)[sensible(board)], 0.5))


def test_a_batch_gets_numbers_as_a_network_wants_them():
    def values(boards):
        assert (boards.dtype, boards.shape[1]) == (np.float32, 9)
        return np.eye(9)[[sensible(as_text(board, 1, -1, 0), "X") for board in boards]]

    assert noughts.verify(values, batch=True).seats["O"].blunders == faults_of_sensible("O")[0]


def test_with_gravity_an_answer_is_a_column():
    def leftmost(observation, configuration):
        return observation.board.index(0, 0, configuration.columns)

    def prefers_the_left(board):
        return [3.0, 2.0, 1.0, 0.0]

    for code in (leftmost, prefers_the_left):
        found = noughts.verify(code, board="3x4x3+gravity").seats["O"]
        assert found.losing_columns == [1, 1, 2, 1, 3]
        assert found.losing_line == [9, 5, 10, 1, 11]


def compares_numbers(grid):
    """Given letters, it sees an empty board, and no error says so."""
    mine, theirs = (grid == 1).ravel(), (grid == -1).ravel()
    text = "".join("X" if a else "O" if b else "." for a, b in zip(mine, theirs, strict=True))
    return np.eye(9)[sensible(text, "X")]


def sees_only_blanks(board):
    """Given letters, it makes legal moves and never sees a line."""
    if set(board) & {"X", "O"}:
        return [not cell for cell in board].index(True)
    return sensible("".join("." if not cell else ".XO"[cell] for cell in board))


@pytest.mark.parametrize("code", [compares_numbers, sees_only_blanks])
def test_a_form_under_which_it_does_not_see_the_board_is_not_taken(code):
    assert is_sensible(code)


def test_a_function_that_is_told_its_mark_sees_the_board_as_it_is():
    def plays_for_x(board, player):
        return sensible(as_text(board, 1, -1, 0), "X")

    found = noughts.verify(plays_for_x, seat="O").seats["O"]
    assert found.blunders == referee.faults(lambda text: [sensible(text, "X")], "O")[0]


@pytest.mark.parametrize("rows_from", ["top", "bottom"])
def test_the_order_of_the_rows_is_worked_out(rows_from):
    def leftmost(grid):
        return grid[0 if rows_from == "top" else -1].index(0)

    verdict = noughts.verify(leftmost, board="3x4x3+gravity", seat="O")
    assert verdict.seats["O"].losing_columns == [1, 1, 2, 1, 3]
    assert ("--rows-from bottom" in verdict.notes[0]) == (rows_from == "bottom")


def test_rows_from_the_bottom_number_the_squares_too():
    agent = noughts.load(lambda board: board.index("."), rows_from="bottom")
    assert (agent.moves("........."), agent.moves("......X..")) == ([7], [8])


def with_a_default(obs, config=None):
    config.runTimeout  # noqa: B018
    return obs.board.index(0, 0, config.columns)


def by_other_names(state, params):
    return state["board"].index(0, 0, params["columns"])


def rewrites_its_board(obs, config):
    obs.board = obs.board[: config.columns]
    return (vars(obs)["board"].index(0) + len(obs["board"])) % config.columns


def for_pettingzoo(observation):
    assert observation["observation"].shape == (3, 4, 2)
    return observation["action_mask"].argmax()


@pytest.mark.parametrize(
    "code", [with_a_default, by_other_names, rewrites_its_board, for_pettingzoo]
)
def test_it_is_called_as_its_framework_would(code):
    found = noughts.verify(code, board="3x4x3+gravity", seat="O").seats["O"]
    assert found.losing_columns == [1, 1, 2, 1, 3]


@pytest.mark.parametrize("kind", [np.int64, str, lambda column: [column]])
def test_kaggle_takes_only_an_int(kind):
    def agent(obs, config):
        return kind(obs.board.index(0))

    with pytest.raises(InputError, match="Kaggle takes for a forfeit"):
        noughts.load(agent)
    assert noughts.verify(agent, faults="forfeit").seats["X"].losing_line == []


@pytest.mark.parametrize(
    "ending",
    [
        "def mine(obs, config): return right(obs, config)",
        "mine = partial(right)\nDEPTH = max(1, 2)",
        "def mine(obs, config): return right(obs, config)\ndef left(obs, config): return 0",
    ],
)
def test_kaggle_plays_the_last_callable_in_the_namespace(ending, tmp_path):
    (tmp_path / "bot.py").write_text(
        "from functools import partial\n"
        "def right(obs, config): return max(n for n in range(9) if not obs.board[n])\n"
        f"def left(obs, config): return obs.board.index(0)\n{ending}"
    )
    assert noughts.load(tmp_path / "bot.py").moves(".........") == [9]


def test_a_dict_is_not_guessed_for_code_that_looks_for_other_keys():
    def move(board, mark):
        wins = [k for k in ("top", "middle") if board.get(k) == mark]
        return wins or next(key for key, cell in board.items() if not cell)

    with pytest.raises(InputError, match="--receives dict"):
        noughts.load(move)
    assert noughts.load(move, receives="dict").moves("X........") == [2]


def test_a_guess_that_its_play_does_not_support_gives_the_choices():
    weights = np.random.default_rng(0).normal(size=(9, 9))
    with pytest.raises(InputError, match=r"Say which: .*--marks=1,2,0"):
        noughts.load(lambda board: np.array(board, dtype=float) @ weights)
