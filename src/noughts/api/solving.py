"""Solving positions."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, overload

import numpy as np
from pydantic import Field

from noughts.core.positions import Positions, parse_positions, read_positions
from noughts.fields import Real, Whole, checked
from noughts.games.lines.board import STANDARD, Board
from noughts.games.lines.rules import legal_squares
from noughts.games.lines.solver import ILLEGAL, UNKNOWN, Solver
from noughts.support.arrays import Boards, Ints
from noughts.support.errors import InputError

Seconds = Annotated[Real, Field(gt=0)]
Nodes = Annotated[Whole, Field(ge=1)]

_LARGEST_BATCH = 256
_QUICK_SECONDS = 0.05


@dataclass(frozen=True)
class Solution:
    """A position's value and best moves. Squares and columns count from 1."""

    position: str
    value: int | None  # for the side to move: 1 a win, 0 a draw, -1 a loss, None if not found
    best: list[int]  # the squares that are proved to keep the value
    best_columns: list[int] | None  # the same moves as columns, where there is gravity
    undecided: list[int]  # the squares that were not settled, and may be best too


@overload
def solve(
    positions: str = "",
    *,
    board: str | None = None,
    budget: float | None = None,
    nodes: int | None = None,
    value_only: bool = False,
) -> Solution: ...


@overload
def solve(
    positions: list[str] | tuple[str, ...] | Path,
    *,
    board: str | None = None,
    budget: float | None = None,
    nodes: int | None = None,
    value_only: bool = False,
) -> list[Solution]: ...


def solve(
    positions: str | Iterable[str] | Path = "",
    *,
    board: str | None = None,
    budget: float | None = None,
    nodes: int | None = None,
    value_only: bool = False,
) -> Solution | list[Solution]:
    """Solve one position, a list of them, or the `Path` of a file with one on each line.

    A position is a board such as "XO..X....", or the moves played, such as "4453".
    `budget` limits the seconds spent on each position, and `nodes` the size of each search.
    """
    game = checked("board", Board | None, board) or STANDARD
    seconds, nodes = (
        checked("budget", Seconds | None, budget),
        checked("nodes", Nodes | None, nodes),
    )
    if isinstance(positions, Path):
        given = read_positions(positions, game)
    else:
        given = parse_positions(_texts(positions), game)
    found = list(solutions(given, game, seconds, nodes, value_only))
    return found[0] if isinstance(positions, str) else found


def _texts(positions: object) -> list[str]:
    if isinstance(positions, str) or not isinstance(positions, Iterable):
        positions = [positions]
    texts: list[Any] = list(positions)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(
                f'a position must be text, such as "XO..X...." or "5,1", not {type(text).__name__}.'
            )
    return texts


def solutions(
    positions: Positions, board: Board, seconds: float | None, nodes: int | None, value_only: bool
) -> Iterator[Solution]:
    """Hard positions come one by one, as soon as they are solved, and easy ones in batches."""
    solver, start, size = Solver(board), 0, 1
    while start < len(positions.written):
        batch, began = slice(start, start + size), time.monotonic()
        values, keeps = _solve_batch(solver, positions.boards[batch], seconds, nodes, value_only)
        for row in zip(positions.written[batch], values.tolist(), keeps.tolist(), strict=True):
            yield _solution(board, *row)
        start += size
        is_quick = seconds is None and time.monotonic() - began < _QUICK_SECONDS
        size = min(2 * size, _LARGEST_BATCH) if is_quick else 1


def _solve_batch(
    solver: Solver, boards: Boards, seconds: float | None, nodes: int | None, value_only: bool
) -> tuple[Ints, Ints]:
    spent = solver.seconds
    values = solver.values(boards, nodes, seconds)
    if value_only:
        return values, np.where(legal_squares(solver.board, boards), UNKNOWN, ILLEGAL)
    left = seconds and seconds - (solver.seconds - spent)
    return values, solver.keeps_value(boards, values, nodes, left)


def _solution(board: Board, position: str, value: int, keeps: list[int]) -> Solution:
    best = [square for square, kept in enumerate(keeps, 1) if kept == 1]
    columns = sorted(map(board.column_of, best))
    return Solution(
        position=position,
        value=None if value == UNKNOWN else value,
        best=best,
        best_columns=columns if board.gravity else None,
        undecided=[square for square, kept in enumerate(keeps, 1) if kept == UNKNOWN],
    )
