"""The memory and time that rules declare, so that a scheduler can place their jobs.

These are generous estimates, from the figures in docs/reference/performance.md.
"""

from math import ceil

from noughts.game.board import Board
from noughts.game.size import estimated_positions, is_enumerable
from noughts.learning.grids import fine_grid
from noughts.learning.method import Method


def is_large(board: Board) -> bool:
    """Whether its jobs need so much memory that each should have a process to itself."""
    return not is_enumerable(board) or estimated_positions(board) > 500_000


def memory_mb(board: Board) -> int:
    if not is_enumerable(board):
        return 1000 if board.squares <= 25 else 3000
    return ceil(500 + 350e-6 * estimated_positions(board))


def seconds(board: Board, games: int = 0, proofs: int = 1, learner: Method | None = None) -> float:
    if not is_enumerable(board):
        return games * 5 * (learner.seconds_per_game if learner else 0) + proofs * 120
    per_game = (learner.seconds_per_game if learner else 3e-7) * (10 if is_large(board) else 1)
    return games * per_game + proofs * 5e-7 * estimated_positions(board)


def seconds_per_seed(board: Board, learner: Method, episodes: int) -> float:
    return seconds(board, episodes, len(fine_grid(episodes)) // 10 + 1, learner)


def minutes(seconds: float) -> int:
    """A time limit with room to spare."""
    return ceil(5 + 10 * seconds / 60)


def is_quick(seconds: float) -> bool:
    """Whether a job would be over sooner than a cluster could start it."""
    return seconds < 3.1
