"""A compiled learner that keeps a table. docs/reference/learners.md shows how to add one."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, partial
from typing import ClassVar, TypeAlias

import numpy as np

from noughts.core.graph import Graph
from noughts.games.lines.board import Board
from noughts.games.lines.listing import is_enumerable
from noughts.games.lines.symmetry import afterstates, canonical_moves
from noughts.learning.environment import Game
from noughts.learning.method import Method, Model, Starter, State, TakesStarts
from noughts.learning.moves import by_square, moves_at, places
from noughts.randomness import Rng
from noughts.support.arrays import Boards, Bools, Floats, Ints, Records
from noughts.support.errors import InputError

# Called with (table, rng, start, stop), it plays those games and updates both in place. A learner
# that `TakesStarts` also gets `Game.start_positions`, first. It returns as `Model.train` does.
Trainer: TypeAlias = Callable[..., int | None]


class Learner(Method):
    """An algorithm's settings. All that it learns is a table with one record per entry."""

    explanation: ClassVar[str]
    rating_meaning: ClassVar[str]
    # An entry before anything is learned. A learner with other fields also replaces `rate`.
    blank: ClassVar[Records] = np.zeros((), dtype=[("value", "f8"), ("visits", "i8")])
    # Compiled code checks no bounds, so a larger board than its arrays allow for is refused.
    most_squares: ClassVar[int] = 16

    @abstractmethod
    def trainer(self, graph: Graph, entry: Ints) -> Trainer:
        """The training loop, given the table entry of each move."""

    def rate(self, table: Records) -> Floats:
        """A rating per entry. In play the agent takes the moves that are rated highest."""
        ratings: Floats = table["value"]
        return ratings

    def check_board(self, board: Board) -> None:
        if not is_enumerable(board):
            raise InputError(
                f"{self.method} keeps a table of every position, and {board.name} has too many to "
                "list. Choose a learner that needs no list: n-tuple, alphazero or dqn."
            )
        if board.squares > self.most_squares:
            raise InputError(
                f"{self.method} is written for boards of up to {self.most_squares} squares. Make "
                f"its arrays long enough for {board.squares}, and set `most_squares` in its class."
            )

    def starter(self, game: Game) -> Starter:
        entry = self._entries(game.graph)
        # Reading a checkpoint needs no trainer. For the view, see Graph.unsigned.
        trainer = cache(lambda: self.trainer(game.graph, entry.view(np.uint32)))
        return partial(Table, self, game, entry, trainer)

    def _entries(self, graph: Graph) -> Ints:
        """Per move: its entry in the table. Entries are numbered without gaps."""
        if self.shares_afterstates:
            shared = afterstates(graph, self.symmetry)
        elif self.symmetry:
            shared = canonical_moves(graph)
        else:
            return np.arange(len(graph.child), dtype=np.int32)
        used = np.zeros(shared.max() + 1, dtype=np.bool_)
        used[shared] = True
        return (np.cumsum(used, dtype=np.int32) - 1)[shared]


class Table(Model):
    def __init__(
        self, learner: Learner, game: Game, entry: Ints, trainer: Callable[[], Trainer], rng: Rng
    ) -> None:
        self.game, self.entry = game, entry
        self.table: Records = np.full(entry.max() + 1, learner.blank)
        self._learner, self._trainer, self._rng = learner, trainer, rng
        self.is_symmetric = learner.symmetry
        self._takes_starts = isinstance(learner, TakesStarts)
        self._columns = learner.blank.dtype.names or ()

    def train(self, start: int, stop: int) -> int | None:
        starts = [self.game.start_positions] if self._takes_starts else []
        return self._trainer()(*starts, self.table, self._rng, start, stop)

    def rate(self, boards: Boards) -> Floats:
        return by_square(
            self.game.graph, boards, lambda moves: self._learner.rate(self.table[self.entry[moves]])
        )

    def state(self) -> State:
        """The entries that training has touched, each under the board and square of a move."""
        graph, entries = self.game.graph, np.flatnonzero(self.learned())
        first_moves = np.full(len(self.table), len(graph.child), dtype=np.int32)
        np.minimum.at(first_moves, self.entry, np.arange(len(graph.child), dtype=np.int32))
        columns = {name: self.table[name][entries] for name in self._columns}
        return places(graph, first_moves[entries]) | columns

    def restore(self, state: State) -> None:
        moves = moves_at(self.game.graph, state)
        if not all(np.isfinite(state[name]).all() for name in self._columns):
            raise ValueError("impossible entries")
        self.table[:] = self._learner.blank
        for name in self._columns:
            self.table[name][self.entry[moves]] = state[name]

    def learned(self) -> Bools:
        """Per entry: whether training has touched it."""
        touched: Bools = self.table != self._learner.blank
        return touched

    def ratings(self) -> Floats:
        return self._learner.rate(self.table)[self.entry]

    def shared_ratings(self) -> tuple[Floats, Ints]:
        return self._learner.rate(self.table), self.entry

    def known(self) -> Bools:
        return self.game.graph.any_move(self.learned()[self.entry])
