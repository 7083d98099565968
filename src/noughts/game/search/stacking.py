"""Whether a game with gravity can reach a board."""

from functools import cache

from noughts.game.board import Board


def can_be_stacked(cells: list[int], board: Board) -> bool:
    """Whether some order of turns, X first, builds these columns from the bottom up."""

    @cache
    def can_finish(unbuilt: tuple[tuple[int, ...], ...], side: int) -> bool:
        # Sorted, because it doesn't matter which column is which.
        return not any(unbuilt) or any(
            can_finish(tuple(sorted([*unbuilt[:i], column[1:], *unbuilt[i + 1 :]])), -side)
            for i, column in enumerate(unbuilt)
            if column[:1] == (side,)
        )

    upwards = [cells[column :: board.columns][::-1] for column in range(board.columns)]
    return can_finish(tuple(tuple(filter(None, column)) for column in upwards), 1)
