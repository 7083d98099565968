"""What a walk of one seat finds: the agent's moves wherever it can have to move."""

from typing import Any, NamedTuple

import numpy as np

from noughts.core.game import Keys
from noughts.support.arrays import Masks, Records


def entry_type(*words: int) -> np.dtype[Any]:
    """Return the type of a position's keys, the agent's first, with its actions there."""
    keys = [("mover", np.uint64), ("other", np.uint64)]
    return np.dtype([*keys, ("moves", np.uint64, words), ("is_corrected", np.bool_)])


ENTRY = entry_type()


class Effort(NamedTuple):
    """The limits of a walk of one seat. They are counts, so a walk is the same on every machine."""

    questions: int = 500_000  # to an agent that is asked from Python
    compiled_questions: int = 100_000_000
    nodes: int = 500_000_000  # of the solver
    corrections: int = 400_000


class Strategy(NamedTuple):
    seat: str
    is_complete: bool  # then every game gets the result that was needed
    entries: Records
    positions: int  # the entries in which it can't win at once
    may_draw: bool
    is_mirrored: bool = False  # whether an entry stands for its mirror image too
    takes_wins: bool = False  # whether it takes every win at once, which then needs no entry
    losing_line: list[int] | None = None

    @property
    def corrections(self) -> int:
        return int(self.entries["is_corrected"].sum())

    def keys(self, chosen: Any = slice(None)) -> Keys:
        mover, other = self.entries["mover"][chosen], self.entries["other"][chosen]
        return Keys(mover, other) if self.seat == "X" else Keys(other, mover)

    def mistakes(self) -> Masks:
        """Return the keys of each corrected position, in shape (corrections, 2)."""
        return np.column_stack(self.keys(self.entries["is_corrected"]))
