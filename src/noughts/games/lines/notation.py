"""A position as people write it: a board such as `XO..X....`, or the moves that were played."""

import re
from collections.abc import Iterator
from itertools import chain

from noughts.games.lines.grid import Grid, lines_of, lines_through
from noughts.support.errors import InputError

_MARKS = {"X": 1, "O": -1, ".": 0, "-": 0, "_": 0}
_MOVE_LIST = re.compile(r"\d{1,3}([\s,-]+\d{1,3})*|\d*")


def read_position(text: str, board: Grid) -> list[int]:
    """The cells of an unfinished position that a game can reach: 1 for X, -1 for O, else 0.

    An error's message goes on from the position's name, as in "is illegal: ...".
    """
    cells = _play_out(text, board) if is_move_list(text) else _read_marks(text, board)
    if all(cells):
        raise InputError("is a finished game: the board is full. Take back a move.")
    return cells


def is_move_list(text: str) -> bool:
    return bool(_MOVE_LIST.fullmatch(text))


def move_choices(board: Grid) -> int:
    """A written move is a number from 1 to this: a square or, with gravity, a column."""
    return board.columns if board.gravity else board.squares


def _play_out(text: str, board: Grid) -> list[int]:
    """The board after the columns or squares in `text`, which count from 1."""
    unit, choices = "column" if board.gravity else "square", move_choices(board)
    moves = re.findall(r"\d" if choices < 10 and text.isdigit() else r"\d{1,9}", text)
    cells, marks, side, through = [0] * board.squares, {1: 0, -1: 0}, 1, lines_through(board)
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
        if any(marks[side] & line == line for line in through[square]):
            raise InputError(
                f"is a finished game: move {number} completes a line. Stop before that move."
            )
        side = -side
    return cells


def _read_marks(text: str, board: Grid) -> list[int]:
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
        if any(marks & line == line for line in lines_of(board)):
            raise InputError(f"is a finished game: {mark} has a line. Take back a move.")
    if board.gravity:
        _check_gravity(cells, board)
    return cells


def _check_gravity(cells: list[int], board: Grid) -> None:
    for square in range(board.squares - board.columns):
        if cells[square] and not cells[square + board.columns]:
            raise InputError(
                f"is illegal: a mark floats in column {board.column_of(square + 1)}. "
                "Write the top row first."
            )
    if not can_be_stacked(cells, board):
        raise InputError(
            "is illegal: X and O can't stack these columns by taking turns. "
            "Check the marks: X moves first."
        )


def can_be_stacked(cells: list[int], board: Grid) -> bool:
    """Whether some order of turns, X first, builds these columns from the bottom up."""
    downwards = [tuple(filter(None, cells[c :: board.columns])) for c in range(board.columns)]
    # Trouble in the first or the last few turns is found at once from that end, and only after
    # millions of steps from the other. So the two searches take turns.
    building = _take_turns([column[::-1] for column in downwards], side=1)
    unbuilding = _take_turns(downwards, side=1 if sum(cells) else -1)
    steps = chain.from_iterable(zip(building, unbuilding, strict=False))
    return next(answer for answer in steps if answer is not None)


def _take_turns(columns: list[tuple[int, ...]], side: int) -> Iterator[bool | None]:
    """None at each step, then whether the sides can take all marks from the columns' fronts."""
    stack, seen = [(tuple(columns), side)], set()
    while stack:
        left, side = stack.pop()
        yield None if any(left) else True
        for i, column in enumerate(left):
            if column[:1] == (side,):
                # Sorted, as it doesn't matter which column is which.
                rest = tuple(sorted([*left[:i], column[1:], *left[i + 1 :]], key=_longest_last))
                if rest not in seen:
                    seen.add(rest)
                    stack.append((rest, -side))
    yield False


def _longest_last(column: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """The last is tried first, and keeping the columns level leaves the most choice."""
    return len(column), column
