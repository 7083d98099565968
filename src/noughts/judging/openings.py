"""Varied openings, without which two deterministic agents would repeat one game."""

import numpy as np

from noughts.game import rules
from noughts.game.board import Board
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.judging.games import draw_squares
from noughts.randomness import Rng
from noughts.support.arrays import Boards, Floats, Ints
from noughts.support.errors import InputError

_USUAL_PLIES = 4
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 100, 3000
_NODES, _MOST_NODES_EACH = 1_000_000, 50_000
_FEWEST_BALANCED = 10


def usual_plies(board: Board) -> int:
    """Few enough that no opening ends the game."""
    return min(_USUAL_PLIES, 2 * board.line - 2)


def random_openings(board: Board, games: int, plies: int, rng: Rng) -> tuple[Ints, Boards]:
    """The squares of each, from 1, and its board. Those that end the game are left out."""

    def any_move(boards: Boards) -> Floats:
        legal = rules.legal_squares(board, boards)
        return np.asarray(legal / legal.sum(axis=1, keepdims=True))

    lines, boards = np.zeros((games, 0), np.int8), np.zeros((games, board.squares), np.int8)
    while lines.shape[1] < plies and len(lines):
        squares = draw_squares(board, any_move, boards, rng)
        lines, boards = np.column_stack([lines, squares + 1]), rules.after(boards, squares)
        goes_on = rules.legal_squares(board, boards).any(axis=1)
        lines, boards = lines[goes_on], boards[goes_on]
    return lines.astype(np.int8), boards


def balanced_openings(board: Board, wanted: int, plies: int, rng: Rng) -> Ints:
    """Up to so many that lead to different positions.

    Those that the solver soon shows to be won or lost are left out, unless that leaves too few.
    """
    if not plies:
        return np.zeros((1, 0), dtype=np.int8)
    candidates = min(max(3 * wanted, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    lines, boards = random_openings(board, candidates, plies, rng)
    if not len(lines):
        raise InputError(
            f"no random game on {board.name} outlasted {plies} plies. Open with fewer."
        )
    distinct = np.sort(np.unique(boards, axis=0, return_index=True)[1])
    values = Solver(board).values(boards[distinct], min(_NODES // len(distinct), _MOST_NODES_EACH))
    balanced = distinct[np.isin(values, (0, UNKNOWN))]
    return lines[
        (balanced if len(balanced) >= min(wanted, _FEWEST_BALANCED) else distinct)[:wanted]
    ]
