"""One game, a move at a time, as an environment shows it. X is side 0, and O is 1."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces

from noughts.core.game import Game
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.grid import lines_through
from noughts.games.own.game import numbers_of
from noughts.games.own.listed import ListedGame
from noughts.judging.sentences import picture
from noughts.support.arrays import Boards

_MARKS = np.array([[1, -1], [-1, 1]], dtype=np.int8)  # by side: its own, and its opponent's


class Playthrough(ABC):
    game: Game
    cells: Boards  # the position
    side: int
    actions: int
    result: int | None = None  # for X, once the game is over
    is_cut_short = False  # by `most_plies`

    @abstractmethod
    def play(self, action: int) -> None:
        """An illegal action loses the game."""

    @abstractmethod
    def action_for(self, ours: int) -> int:
        """Return the environment's number for one of `Game`'s legal actions."""

    @abstractmethod
    def _seen(self, side: int) -> tuple[Any, Any]:
        """Return the observation, and per action 1 if it would be legal."""

    @abstractmethod
    def _space(self) -> Any: ...

    def observe(self, side: int) -> dict[str, Any]:
        observation, mask = self._seen(side)
        if side != self.side or self.result is not None:
            mask[:] = 0
        return {"observation": observation, "action_mask": mask}

    def spaces(self) -> tuple[Any, Any]:
        mask = spaces.Box(0, 1, (self.actions,), np.int8)
        observations = spaces.Dict({"observation": self._space(), "action_mask": mask})
        return observations, spaces.Discrete(self.actions)

    def picture(self) -> str:
        lines = picture(self.game, self.cells)
        return "\n".join(
            " ".join(line.split()) if isinstance(self.game, Board) else line for line in lines
        )


def playthrough(game: Game, start: Boards | None = None) -> Playthrough:
    """`start` is an unfinished position."""
    cells = game.start()[0] if start is None else start.copy()
    if isinstance(game, Board):
        return _OnBoard(game, cells)
    if not isinstance(game, ListedGame):
        raise game.refusal("An environment, to number all the moves,")
    return _OnGraph(game, cells)


class _OnBoard(Playthrough):
    """Laid out as PettingZoo's own two games are. With gravity an action is a column.

    It plays in Python's integers, since numpy takes longer to start than that takes in all.
    """

    game: Board

    def __init__(self, game: Board, cells: Boards) -> None:
        self.game, self.cells, self._lines = game, cells, lines_through(game)
        self.actions, self._squares = game.scale.moves, game.squares
        self._step, self._shape = game.columns * game.gravity, (*game.dimensions, 1)
        self._marks = [sum(1 << s for s in np.flatnonzero(cells == m).tolist()) for m in (1, -1)]
        self.side = int(np.count_nonzero(cells)) % 2

    def play(self, action: int) -> None:
        mark, taken, square = 1 - 2 * self.side, self._marks[0] | self._marks[1], action
        if not 0 <= action < self.actions or taken >> action & 1:
            self.result = -mark
            return
        while square < square + self._step < self._squares and not taken >> square + self._step & 1:
            square += self._step
        self._marks[self.side] = marks = self._marks[self.side] | 1 << square
        self.cells[square], self.side = mark, 1 - self.side
        if any(marks & line == line for line in self._lines[square]):
            self.result = mark * rules.line_worth(self.game)
        elif taken.bit_count() + 1 == self._squares:
            self.result = 0

    def action_for(self, ours: int) -> int:
        return ours % self.actions

    def _seen(self, side: int) -> tuple[Any, Any]:
        planes = self.cells.reshape(self._shape) == _MARKS[side]
        return planes.view(np.int8), np.asarray(self.cells[: self.actions] == 0).view(np.int8)

    def _space(self) -> Any:
        return spaces.Box(0, 1, (*self.game.dimensions, 2), np.int8)


class _OnGraph(Playthrough):
    """An action is one of all the game's moves. It shows `features`, or a position's number."""

    game: ListedGame

    def __init__(self, game: ListedGame, cells: Boards) -> None:
        self.game, self.cells, self._plies = game, cells, 0
        self.actions, self.side = len(game.labels[0]), int(game.turns(cells[None])[0] < 0)

    @property
    def _offered(self) -> list[int]:
        first, at = self.game.listing().first, numbers_of(self.cells[None]).item()
        return list(self.game.labels[1][first[at] : first[at + 1]].tolist())

    def play(self, action: int) -> None:
        if action not in self._offered:
            self.result = 2 * self.side - 1
            return
        after = self.game.after(self.cells[None], np.array([self._offered.index(action)]))
        self.cells, self.side = after[0], int(self.game.turns(after)[0] < 0)
        self._plies += 1
        self.is_cut_short = bool(self._offered) and self._plies >= self.game.most_plies
        if self.is_cut_short or not self._offered:
            self.result = int(self.game.results(after)[0])

    def action_for(self, ours: int) -> int:
        return self._offered[ours]

    def _seen(self, side: int) -> tuple[Any, Any]:
        at, mask = numbers_of(self.cells[None]).item(), np.zeros(self.actions, np.int8)
        mask[self._offered] = 1
        return self.game.features[at].copy() if self.game.features.size else np.array([at]), mask

    def _space(self) -> Any:
        features = self.game.features
        if not features.size:
            return spaces.Box(0, len(features), (1,), np.int64)
        return spaces.Box(features.min(), features.max() + 1, features.shape[1:], np.float32)
