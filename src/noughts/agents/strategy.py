"""What a walk of one seat finds: the agent's moves wherever it can have to move."""

from typing import NamedTuple

import numpy as np

from noughts.support.arrays import Masks, Records

# A position, as the marks of the agent and of its opponent, and every move that it may make there.
ENTRY = np.dtype(
    [("mover", np.uint64), ("other", np.uint64), ("moves", np.uint64), ("is_corrected", np.bool_)]
)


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
    is_mirrored: bool  # whether an entry stands for its mirror image too
    takes_wins: bool  # whether it takes every win at once. Then those positions have no entry.
    losing_line: list[int] | None = None

    @property
    def corrections(self) -> int:
        return int(self.entries["is_corrected"].sum())

    def mistakes(self) -> Masks:
        """Shape (corrections, 2): the marks of X and of O in each corrected position."""
        corrected = self.entries[self.entries["is_corrected"]]
        order = ("mover", "other") if self.seat == "X" else ("other", "mover")
        return np.column_stack([corrected[name] for name in order])
