"""What code answers, as a number for each move. With gravity a move is a column."""

import math
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.answers import flat, number, plain, rated_moves, square_of
from noughts.adapters.chances import chances, shares, tie_rule
from noughts.adapters.code.session import size_of
from noughts.adapters.options import Answers, Reading
from noughts.adapters.python.forms import Form, in_its_order, per_move
from noughts.adapters.python.replies import Failed, NotAnInt, Placed
from noughts.core.game import Game
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.support.arrays import Boards, Bools, Floats
from noughts.support.errors import InputError

_MOVE_KEYS = ("move", "position", "square", "index", "action", "column", "col")


class Format(NamedTuple):
    answers: Answers
    count_from: int
    rows_from: str = "top"

    @property
    def rates(self) -> bool:
        return self.answers in ("values", "probabilities")

    @property
    def illegal(self) -> str:
        """What to say of an answer whose move is illegal."""
        if self.rates:
            return "favours an illegal move"
        return f"is an illegal move, counting from {self.count_from}"


class _Illegal(str):
    """The problem of an answer that names a move, but an illegal one."""


class Moves(NamedTuple):
    """Some answers as read, with a row for each and a column for each move."""

    values: Floats  # NaN where it gave none
    legal: Bools
    problems: dict[int, str]  # by row, why an answer is no legal move

    def chances(self, form: Format, reading: Reading) -> Floats:
        """A row with a problem gets none."""
        if form.rates:
            found = chances(self.values, self.legal, reading)
        else:
            found = shares(tie_rule(self.values > 0, reading.ties))
        found[list(self.problems)] = 0.0
        return found

    @property
    def unreadable(self) -> int:
        """How many answers name no move at all."""
        return sum(not isinstance(problem, _Illegal) for problem in self.problems.values())

    def faults(self, found: Floats) -> Bools:
        """Per row: whether these chances risk an illegal move, or none."""
        return np.asarray(((found > 0) & ~self.legal).any(axis=1) | ~found.any(axis=1))


def on_squares(numbers: Floats, form: Format, board: Game, boards: Boards) -> Floats:
    """A column's number goes to the square on which its mark lands, or the top one if full."""
    if not isinstance(board, Board):
        return numbers
    if not board.gravity:
        return _reordered(numbers, form, board)
    landing, per_square = rules.landing_squares(board, boards), np.zeros(boards.shape)
    squares = np.where(landing < 0, np.arange(board.columns), landing)
    np.put_along_axis(per_square, squares, numbers, axis=1)
    return per_square


def _reordered(per_square: Floats, form: Format, board: Board) -> Floats:
    return in_its_order(per_square, Form(rows_from=form.rows_from), size_of(board))


def read(answers: list[Any], form: Format, board: Game, boards: Boards) -> Moves:
    if not isinstance(board, Board):
        chosen = [getattr(answer, "actions", ()) for answer in answers]
        values: Floats = np.full((len(boards), board.actions), np.nan)
        values[np.arange(len(boards)).repeat(list(map(len, chosen))), list(chain(*chosen))] = 1.0
        faults = {place: "is no legal move" for place, actions in enumerate(chosen) if not actions}
        return Moves(values, board.legal(boards), faults)
    legal = per_move(board.legal(boards), Form(rows_from=form.rows_from), size_of(board))
    values, problems = np.full(legal.shape, np.nan), {}
    rest = _read_plain_ones(answers, form, values, legal)
    rows: dict[str, Floats | str] = {}
    for place in rest:
        key = repr(answers[place])
        if key not in rows or (form.rates and board.gravity):
            try:
                rows[key] = _row(answers[place], form, board, boards[place : place + 1])
            except InputError as error:
                rows[key] = str(error)
        row = rows[key]
        if isinstance(row, str):
            problems[place] = row
        elif form.rates and (problem := _misfit(answers[place], row, legal[place])):
            problems[place] = problem
        else:
            values[place] = row
    return Moves(values, legal, problems)


def _read_plain_ones(answers: list[Any], form: Format, values: Floats, legal: Bools) -> list[int]:
    """Fill in all at once where each answer is one move, or a full row. Returns the places left."""
    if form.answers == "squares" and set(map(type, answers)) == {int}:
        moves = np.array(answers) - form.count_from
        fine = (moves >= 0) & (moves < values.shape[1])
        values[fine, moves[fine]] = 1.0
        return np.flatnonzero(~fine).tolist()
    if form.rates and all(type(answer) is list for answer in answers):
        try:
            rows = np.array(answers, dtype=np.float64).reshape(values.shape)
        except (TypeError, ValueError):
            return list(range(len(answers)))
        fine = ~(np.isnan(rows) & legal).any(axis=1)
        values[fine] = rows[fine]
        return np.flatnonzero(~fine).tolist()
    return list(range(len(answers)))


def _misfit(answer: Any, row: Floats, legal: Bools) -> str | None:
    """A number for every move includes the illegal ones as a matter of course. A few may not."""
    if isinstance(answer, dict) and len(answer) < len(row) and not np.isnan(row[~legal]).all():
        return _Illegal("is an illegal move")
    cells = flat(answer) if isinstance(answer, list) else []
    said_nan = [isinstance(cell, float) and math.isnan(cell) for cell in cells]
    if len(cells) == len(row) and legal[said_nan].any():
        return "has NaN for a free square"
    return None


def _row(answer: Any, form: Format, board: Board, one: Boards) -> Floats | _Illegal:
    row = np.full(board.columns if board.gravity else board.squares, np.nan)
    if isinstance(answer, Failed):
        raise InputError(answer.what)
    if isinstance(answer, NotAnInt):
        raise InputError("Kaggle takes for a forfeit, as it isn't a plain int")
    if isinstance(answer, Placed):
        row[answer.square % len(row)] = 1.0
        return row
    answer = _unwrapped(plain(answer))
    if form.rates and isinstance(answer, list):
        cells = np.array([number(cell) for cell in flat(answer)], dtype=np.float64)
        if board.gravity and len(cells) == board.squares:
            landing = rules.landing_squares(board, one)[0]
            return np.where(landing < 0, np.nan, _reordered(cells[None], form, board)[0, landing])
        if len(cells) != len(row):
            raise InputError(f"has {len(cells)} values for {len(row)} moves")
        return cells
    moves = rated_moves(answer, "values" if form.rates else form.answers, board, form.count_from)
    if not moves or not moves[0][0]:
        raise InputError("is not a move")
    for move, value in moves:
        place = square_of(move[-1:] if board.gravity else move, form.count_from, board)
        if not 0 <= place < len(row):
            return _Illegal(form.illegal)
        if math.isnan(value):
            raise InputError("has NaN for a move")
        row[place] = value
    return row


def value_beside(answer: Any) -> float:
    """The value in an answer that holds a policy and a value, or else NaN."""
    is_pair = isinstance(answer, list) and _unwrapped(answer) is not answer
    value = number(flat(answer[1:])[0]) if is_pair else None
    return math.nan if value is None else value


def _unwrapped(answer: Any) -> Any:
    """The move in a record such as `{"position": 4, "score": 1}`, or a policy beside a value."""
    if isinstance(answer, list) and len(answer) == 2 and isinstance(answer[0], list):
        is_policy = len(flat(answer[0])) > 2 and len(flat(answer[1:])) == 1
        return answer[0] if is_policy and float in map(type, flat(answer[0])) else answer
    if not isinstance(answer, dict):
        return answer
    if "row" in answer:
        return [answer["row"], answer.get("col", answer.get("column"))]
    return next((answer[key] for key in _MOVE_KEYS if key in answer), answer)
