"""What a table holds for a board, or a function returns: moves, or values for moves."""

import ast
import math
import re
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from noughts.adapters.options import Answers
from noughts.adapters.tables.keys import whole_numbers
from noughts.games.lines.board import Board
from noughts.support.errors import InputError

# A square, or a row and a column, as the agent counts them. No move at all is the position itself.
Move: TypeAlias = tuple[int, ...]

_DEEPEST = 4
_NOTHING = ("", "none", "null")
_TAKEN = ("-", "--", "x", "o", "n/a", "na", ".", "_")  # what people write on a taken square
_CHOSEN = 1.0
_LONGEST_TEXT = 10_000


def plain(answer: Any, depth: int = 0) -> Any:
    """The answer in dicts and lists, whatever arrays, tensors, sets or text it came in."""
    if answer is None or type(answer) in (int, float):
        return answer
    if depth > _DEEPEST:
        raise InputError("is nested too deeply")
    if hasattr(answer, "tolist") and not hasattr(answer, "items"):
        answer = answer.tolist()
    if isinstance(answer, str):
        is_container = answer.lstrip().startswith(("[", "(", "{"))
        return plain(_literal(answer), depth + 1) if is_container else answer
    if hasattr(answer, "items"):
        return {key: plain(value, depth + 1) for key, value in answer.items()}
    if isinstance(answer, Iterable):
        return [plain(item, depth + 1) for item in answer]
    return answer


def _literal(text: str) -> Any:
    start = text.strip()[:_LONGEST_TEXT]
    quoted = re.sub(r"(?i)-?\b(?:inf|infinity|nan|null)\b", r"'\g<0>'", start)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        # numpy prints no commas.
        found = ast.literal_eval(quoted if "," in text or ":" in text else _with_commas(quoted))
        if isinstance(found, list | tuple | set | dict):  # to a spreadsheet, (0.5) is negative
            return found
    raise InputError(f"has {reprlib.repr(text)} where a number or a list of them should be")


def _with_commas(text: str) -> str:
    return re.sub(r"(?<=[^\s\[])\s+", ",", text)


def number(value: Any) -> float | None:
    """A value, or None where it is left empty."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        text = str(value).strip().lower().replace("−", "-")
    if text in _NOTHING:
        return None
    if text in _TAKEN:
        return math.nan
    if text in ("true", "false"):
        return float(text == "true")
    if written := re.fullmatch(r"([+-]?(?:\d*[.,])?\d+(?:e[+-]?\d+)?) ?(%?)", text):
        return float(written[1].replace(",", ".")) / (100 if written[2] else 1)
    raise InputError(f"has {reprlib.repr(value)} where a number should be")


def whole(answer: Any) -> tuple[int, ...] | None:
    """All the whole numbers in an answer, or None if it holds anything else."""
    text = str(answer)
    return () if text.strip().lower() in _NOTHING else whole_numbers(text)


def flat(answer: list[Any]) -> list[Any]:
    return [cell for item in answer for cell in (flat(item) if isinstance(item, list) else [item])]


def rated_moves(
    answer: Any, kind: Answers, board: Board, first: int = 0
) -> list[tuple[Move, float]]:
    """The moves of a `plain` answer and their values. A list of values counts from `first`."""
    if kind in ("squares", "row-column"):
        return [(move, _CHOSEN) for move in _chosen(answer, 2 if kind == "row-column" else 1)]
    values: Iterable[tuple[Move, Any]] = [((), answer)]
    if isinstance(answer, Mapping):
        values = [(_one_move(move), value) for move, value in answer.items()]
    elif isinstance(answer, list):
        cells = flat(answer)
        if len(cells) not in (0, board.squares, board.columns * board.gravity):
            raise InputError(f"has {len(cells)} values for {board.squares} squares")
        values = [((square,), value) for square, value in enumerate(cells, first)]
    return [(move, found) for move, value in values if (found := number(value)) is not None]


def _chosen(answer: Any, width: int) -> list[Move]:
    numbers = None if isinstance(answer, Mapping) else whole(answer)
    nested = isinstance(answer, list) and any(isinstance(item, list) for item in answer)
    if numbers is None or len(numbers) % width or (nested and width == 1):
        raise InputError("is not a move")
    return [numbers[start : start + width] for start in range(0, len(numbers), width)]


def _one_move(written: Any) -> Move:
    move = whole(written)
    if not move or len(move) > 2:
        raise InputError(f"has {reprlib.repr(written)} where a move should be")
    return move


def square_of(move: Move, count_from: int, board: Board) -> int:
    """The square counted from 0, or -1 if the move is off the board."""
    if len(move) == 2:
        row, column = move[0] - count_from, move[1] - count_from
        on_board = 0 <= row < board.layers * board.rows and 0 <= column < board.columns
        return row * board.columns + column if on_board else -1
    return move[0] - count_from if move and 0 <= move[0] - count_from < board.squares else -1
