"""Whether a game with gravity can reach a board."""

from collections.abc import Iterator
from itertools import chain

from noughts.game.board import Board


def can_be_stacked(cells: list[int], board: Board) -> bool:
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
