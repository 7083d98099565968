"""The memory and time that rules declare, so that a scheduler can place their jobs."""

import os
from math import ceil

from noughts.game.board import Board

_SMALLEST_MB, _LARGEST_MB = 500, 4000
_TINY_SQUARES = 12
_TINY_GAMES = 10**7


def machine_memory_mb() -> int:
    """What local jobs may share, so that many cores don't start more large jobs than fit."""
    return max(_LARGEST_MB, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20)


class Needs:
    """Generous estimates, from the figures in docs/reference/performance.md."""

    def __init__(self, board: Board) -> None:
        self._small_board = board.squares <= _TINY_SQUARES
        self._scale = 3.0 ** (board.squares - 16)  # the graph's size, beside that of 4×4

    def is_tiny(self, games: int = 0) -> bool:
        """Whether a job would be over sooner than a cluster could start it."""
        return self._small_board and games <= _TINY_GAMES

    def of(self, games: int = 0, judgements: int = 1) -> dict[str, int]:
        seconds = games * (1e-6 if self._small_board else 1e-5) + judgements * 20 * self._scale
        memory = _SMALLEST_MB + (_LARGEST_MB - _SMALLEST_MB) * self._scale
        return {"mem_mb": ceil(memory), "runtime": ceil(5 + seconds / 30)}
