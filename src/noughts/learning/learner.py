"""What a learning algorithm has to provide. docs/reference/learners.md shows how to add one."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, TypeAlias

import numpy as np
from pydantic import Field

from noughts.fields import Section
from noughts.game.graph import Graph
from noughts.randomness import Rng
from noughts.support.arrays import Floats, Ints, Records

# Plays episodes `start` up to `stop`, updating the table and the random state in place.
Trainer: TypeAlias = Callable[[Records, Rng, int, int], None]


class Learner(Section):
    """An algorithm's settings. All that it learns is a table with one record per entry."""

    # An entry before anything is learned. A learner with other fields also replaces `rate`.
    blank: ClassVar[Records] = np.zeros((), dtype=[("value", "f8"), ("visits", "i8")])
    explanation: ClassVar[str]  # how it learns, for the page
    rating_meaning: ClassVar[str]

    method: Annotated[str, Field(description="The algorithm.")]
    symmetry: Annotated[bool, Field(description="Rotations and reflections share values.")] = False

    @property
    def shares_afterstates(self) -> bool:
        """Whether moves that lead to one position share an entry."""
        return False

    @property
    def opponents(self) -> list[str]:
        """The fixed players that it trains against."""
        return []

    @abstractmethod
    def trainer(self, graph: Graph, entry: Ints) -> Trainer:
        """The training loop, given the table entry of each move."""

    def rate(self, table: Records) -> Floats:
        """A rating per entry. In play the agent takes the moves that are rated highest."""
        ratings: Floats = table["value"]
        return ratings
