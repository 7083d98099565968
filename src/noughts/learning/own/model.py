"""A run of a user's class: every call to it is guarded, and every answer checked."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np

from noughts.learning.game import Game
from noughts.learning.method import Model, State
from noughts.learning.own.source import Loaded, their_code
from noughts.learning.ratings import moves_of
from noughts.learning.stored import places
from noughts.randomness import Rng
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_THEIRS = "own."  # starts the names of their arrays in a checkpoint


class OwnModel(Model):
    def __init__(
        self,
        loaded: Loaded,
        settings: Mapping[str, Any],
        needs_starts: bool,
        game: Game,
        rng: Rng,
    ) -> None:
        self.game = game
        kind, self._imports = loaded
        self._name, self._needs_starts = kind.__name__, needs_starts
        self._generator = np.random.Generator(np.random.PCG64(int(rng[0])))
        self._ratings: Floats | None = None
        with self._calling("__init__"):
            self.instance = kind(game, self._generator, **deepcopy(settings))

    def train(self, start: int, stop: int) -> None:
        self._ratings = None
        with self._calling("train", f", in games {start:,} to {stop:,},"):
            self.instance.train(start, stop)
        if self._needs_starts and not self.game.starts_read:
            raise InputError(
                f"`starts` has no effect on {self._name}. Begin each game on `game.start(episode)`."
            )

    def rate(self, boards: Boards) -> Floats:
        with self._calling("rate"):
            answer = self.instance.rate(boards.copy())
        try:
            ratings = np.array(answer, dtype=np.float64, order="C")
        except (TypeError, ValueError, RuntimeError):
            ratings = np.empty(())
        if ratings.shape != boards.shape:
            found = f"shape {ratings.shape}" if ratings.shape else f"a {type(answer).__name__}"
            raise InputError(
                f"{self._name}.rate returned {found}. Return a number for each square of each "
                f"board, here in shape {boards.shape}."
            )
        self._check_finite(boards, ratings)
        return ratings

    def state(self) -> State:
        with self._calling("state"):
            theirs = self.instance.state()
        if not isinstance(theirs, Mapping):
            raise InputError(f"{self._name}.state must return a dict of numpy arrays, by name.")
        rated = np.flatnonzero(self.ratings())
        return {
            "generator": np.array(json.dumps(self._generator.bit_generator.state)),
            **{f"{_THEIRS}{name}": self._array(name, value) for name, value in theirs.items()},
            # With these, the checkpoint plays without the class.
            **places(self.game.graph, rated),
            "rating": self.ratings()[rated],
        }

    def restore(self, state: State) -> None:
        self._ratings = None
        names = [name for name in state if name.startswith(_THEIRS)]
        with self._calling("restore"):
            self.instance.restore({n.removeprefix(_THEIRS): state[n].copy() for n in names})
        self._generator.bit_generator.state = json.loads(str(state["generator"]))

    def ratings(self) -> Floats:
        if self._ratings is None:
            self._ratings = super().ratings()
        return self._ratings

    @contextmanager
    def _calling(self, method: str, when: str = "") -> Iterator[None]:
        with their_code(f"{self._name}.{method}{when}"), self._imports:
            yield

    def _check_finite(self, boards: Boards, ratings: Floats) -> None:
        """An illegal square may hold anything, as it does after masking with -inf."""
        graph, suspect = self.game.graph, np.flatnonzero(~np.isfinite(ratings).all(axis=1))
        if len(suspect):
            moves, rows = moves_of(graph, graph.locate(boards[suspect]))
            legal = ratings[suspect[rows], graph.square[moves]]
            for bad in np.flatnonzero(~np.isfinite(legal))[:1]:
                board = graph.board.text(graph.code[graph.parent(moves[bad : bad + 1])[0]])
                raise InputError(
                    f"{self._name}.rate gave {legal[bad]} for a legal move on {board}. If training "
                    "has diverged, lower its step size or learning rate."
                )

    def _array(self, name: object, value: object) -> Any:
        if not isinstance(name, str) or not re.fullmatch(r"[\w./-]+", name):
            raise InputError(
                f"{self._name}.state has the key {str(name)[:40]}. Its keys must be names, such as "
                '"values", each for a whole array.'
            )
        try:
            array = np.array(value)
        except (TypeError, ValueError, RuntimeError):
            array = np.array(None)
        if array.dtype.hasobject:
            raise InputError(
                f"{self._name}.state has a {type(value).__name__} under {name!r}, which only a "
                "pickle could store. Give an array of numbers or text: for a dict, its keys in one "
                "and its values in another."
            )
        return array
