"""Positions as people write them: a board such as `XO..X....`, or the moves that were played."""

import csv
import re
import reprlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from noughts.game.board import Board
from noughts.game.search.stacking import can_be_stacked
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.support.files import read_text

LARGEST_FILE_MB = 16
_LONGEST_ROW = 100_000  # the csv module refuses cells that are much longer

_MARKS = {"X": 1, "O": -1, ".": 0, "-": 0, "_": 0}
_HEADINGS = ("position", "positions", "board", "moves")
_NOTHING = re.compile(r'[\s,;"]*|\s*#.*')
_MOVE_LIST = re.compile(r"\d{1,3}([\s,-]+\d{1,3})*|\d*")


class Positions(NamedTuple):
    """Unfinished positions that a game can reach."""

    written: list[str]  # as the user wrote them
    boards: Boards


def parse_positions(texts: Iterable[str], board: Board) -> Positions:
    """Positions given one by one, as on a command line."""
    return _parse_all((("", text.strip()) for text in texts), board)


def read_positions(path: Path, board: Board) -> Positions:
    """A file with one position a line. Whatever follows the position on its line is ignored.

    Under a header such as `seat,board`, the positions are in the column that it names.
    """
    numbered = enumerate(read_text(path, LARGEST_FILE_MB).split("\n"), 1)
    lines = [(number, line) for number, line in numbered if not _NOTHING.fullmatch(line)]
    first_line = lines[0][1] if lines else ""
    delimiter = next((mark for mark in "\t;," if mark in first_line), " ")
    names = [name.lower() for name in _cells(first_line, delimiter)]
    column = next((names.index(name) for name in _HEADINGS if name in names), None)
    texts = []
    for number, line in lines if column is None else lines[1:]:
        place = f"{path}, line {number}: "
        if column is None or delimiter == " ":
            text = _first_word(line.strip(), board, place)
        else:
            text = "".join(_cells(line, delimiter)[column : column + 1])
        if not text:
            raise InputError(f"{place}the position is missing. Write the empty board as dots.")
        texts.append((place, text))
    if not texts:
        raise InputError(f"{path} holds no positions. Write one on each line.")
    return _parse_all(texts, board)


def _cells(line: str, delimiter: str) -> list[str]:
    cells = csv.reader([line[:_LONGEST_ROW]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(cells)]


def _first_word(line: str, board: Board, place: str) -> str:
    if line.startswith('"'):
        return line.split('"')[1].strip()
    # `4 -1` is a move and its score, but `4 4 5` would be misread as the one move.
    words = line.split()
    if len(words) > 2 and set(words) <= {str(n + 1) for n in range(_choices(board))}:
        raise InputError(
            f"{place}{reprlib.repr(line)} could be several moves, or one move and a remark. "
            "Put commas between moves, and # before a remark."
        )
    # A comma ends the position, unless it stands between single moves, as in 13,7,12.
    move = r"\d" if _choices(board) < 10 else r"\d\d?"
    moves = re.match(rf"{move}(, ?\d+)+(?![^\s,;#])", line)
    return moves[0] if moves else re.split(r"[\s,;:#]", line)[0]


def _choices(board: Board) -> int:
    return board.columns if board.gravity else board.squares


def _parse_all(texts: Iterable[tuple[str, str]], board: Board) -> Positions:
    lines = board.lines()
    through = [[line for line in lines if line >> square & 1] for square in range(board.squares)]
    written, boards = [], []
    for place, text in texts:
        try:
            if _MOVE_LIST.fullmatch(text):
                cells = _play_out(text, board, through)
            else:
                cells = _read_marks(text, board, lines)
                text = text.replace("-", ".")  # a spreadsheet would take a dash for a formula
            if all(cells):
                raise InputError("is a finished game: the board is full. Take back a move.")
        except InputError as error:
            shown = text if len(text) <= 200 else f"{text[:200]}…"
            raise InputError(f"{place}{shown!r} {error}") from None
        written.append(text or "." * board.squares)
        boards.append(cells)
    return Positions(written, np.array(boards, dtype=np.int8).reshape(-1, board.squares))


def _play_out(text: str, board: Board, lines_through: list[list[int]]) -> list[int]:
    """The board after the columns or squares in `text`, which count from 1."""
    unit, choices = "column" if board.gravity else "square", _choices(board)
    moves = re.findall(r"\d" if choices < 10 and text.isdigit() else r"\d{1,9}", text)
    cells, marks, side = [0] * board.squares, {1: 0, -1: 0}, 1
    for number, move in enumerate(map(int, moves), 1):
        if not 1 <= move <= choices:
            hint = "Put commas between moves" if move > 99 else "Check the move and the board"
            raise InputError(
                f"plays {unit} {move} at move {number}, but {board} has {unit}s 1 to {choices}. "
                f"{hint}."
            )
        fall = range(move - 1, board.squares, choices)  # without gravity, just the one square
        square = next((square for square in reversed(fall) if not cells[square]), None)
        if square is None:
            state = "full" if board.gravity else "taken"
            raise InputError(
                f"is illegal: {unit} {move} is {state} at move {number}. "
                "Check the move and the board."
            )
        cells[square] = side
        marks[side] |= 1 << square
        if any(marks[side] & line == line for line in lines_through[square]):
            raise InputError(
                f"is a finished game: move {number} completes a line. Stop before that move."
            )
        side = -side
    return cells


def _read_marks(text: str, board: Board, lines: list[int]) -> list[int]:
    """A board written row by row from the top, perhaps with `/` or `|` between the rows."""
    symbols = re.sub(r"[\s/|]", "", text.upper().replace("…", "..."))
    if not set(symbols) <= _MARKS.keys():
        unit = "columns" if board.gravity else "squares"
        example = "1223" if board.gravity and board.columns < 10 else "1,2,3"
        raise InputError(
            f"is not a position. Write the {unit} played, as in {example}, "
            "or the board row by row in X, O and dots."
        )
    if len(symbols) != board.squares:
        raise InputError(
            f"has {len(symbols)} squares, but {board} has {board.squares}. "
            "Check the position and the board."
        )
    cells = [_MARKS[symbol] for symbol in symbols]
    if sum(cells) not in (0, 1):
        raise InputError(
            f"is illegal: it has {cells.count(1)} X and {cells.count(-1)} O. "
            "X moves first, so it must have as many marks as O, or one more."
        )
    for mark in "XO":
        marks = sum(1 << square for square, symbol in enumerate(symbols) if symbol == mark)
        if any(marks & line == line for line in lines):
            raise InputError(f"is a finished game: {mark} has a line. Take back a move.")
    if board.gravity:
        _check_gravity(cells, board)
    return cells


def _check_gravity(cells: list[int], board: Board) -> None:
    for square in range(board.squares - board.columns):
        if cells[square] and not cells[square + board.columns]:
            raise InputError(
                f"is illegal: a mark floats in column {square % board.columns + 1}. "
                "Write the top row first."
            )
    if not can_be_stacked(cells, board):
        raise InputError(
            "is illegal: X and O can't stack these columns by taking turns. "
            "Check the marks: X moves first."
        )
