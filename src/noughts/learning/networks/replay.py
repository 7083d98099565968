"""A replay: the latest moves played, from which batches are drawn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.learning.method import State
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Ints

Columns = dict[str, NDArray[Any]]


class Replay:
    """Each column has a row per move, which is one number or else one for each square."""

    def __init__(self, capacity: int, symmetries: Ints) -> None:
        self._capacity, self._symmetries = capacity, symmetries
        self._columns: Columns = {}
        self._added = 0

    def add(self, **columns: NDArray[Any]) -> None:
        for name, rows in columns.items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self._capacity, *rows.shape[1:]), rows.dtype)
            places = (self._added + np.arange(len(rows))) % self._capacity
            self._columns[name][places[-self._capacity :]] = rows[-self._capacity :]
        self._added += len(places)

    def sample(self, size: int, rng: Rng) -> Columns:
        """Moves drawn with replacement, each seen under one of the symmetries."""
        rows = (uniforms(rng, size) * min(self._added, self._capacity)).astype(np.int64)
        if len(self._symmetries) == 1:
            return {name: column[rows] for name, column in self._columns.items()}
        squares = self._symmetries[(uniforms(rng, size) * len(self._symmetries)).astype(np.int64)]
        return {
            name: column[rows] if column.ndim == 1 else column[rows[:, None], squares]
            for name, column in self._columns.items()
        }

    def state(self) -> State:
        held = {
            f"replay.{name}": rows[: self._added].copy() for name, rows in self._columns.items()
        }
        return {"moves_played": np.array(self._added), **held}

    def restore(self, state: State) -> None:
        self._columns, self._added = {}, 0
        held = {n.removeprefix("replay."): state[n] for n in state if n.startswith("replay.")}
        if held:
            self.add(**held)
        self._added = int(state["moves_played"])
