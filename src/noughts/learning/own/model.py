"""A run of a user's class: every call to it is guarded, and every answer checked.

Its `state` is stored as arrays. What isn't one, such as a `state_dict()`, is described in JSON.
"""

import json
import random
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np

from noughts.agents.agent import Basis, Doubt
from noughts.agents.walk import best_rated
from noughts.games.lines.board import Board
from noughts.learning.environment import Environment, places
from noughts.learning.method import Model, State
from noughts.randomness import Rng
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError
from noughts.worker.failures import their_code
from noughts.worker.loader import Loaded

_ASKED_TWICE = 8  # boards of each batch
_RANDOM = Doubt(
    "sampled",
    "Its `rate` draws random numbers, or rates one board in two ways, so no walk covers all that "
    "it can do. Let it only read, and turn off dropout and exploration there.",
)
_UNDECLARED = Doubt(
    "sampled",
    "It plays by your code, so a walk covers it only if `rate` goes by the board and the state "
    "alone. If it does, give the learner `deterministic_rate: true`, or add --deterministic.",
)

_THEIRS = "own."  # starts the names of their arrays in a checkpoint
_LAYOUT, _PART = "own_layout", "own_part."


class OwnModel(Model):
    def __init__(
        self,
        loaded: Loaded,
        settings: Mapping[str, Any],
        needs_starts: bool,
        is_declared: bool,
        env: Environment,
        rng: Rng,
    ) -> None:
        self.env = env
        kind, self._imports = loaded
        self._name, self._needs_starts = kind.__name__, needs_starts
        self._generator = np.random.Generator(np.random.PCG64(int(rng[0])))
        self._ratings: Floats | None = None
        self._is_declared, self._has_rated_at_random = is_declared, False
        with self._calling("__init__"):
            self.instance = kind(env.for_users, self._generator, **deepcopy(settings))

    def train(self, start: int, stop: int) -> None:
        self._ratings = None
        with self._calling("train", f", in games {start:,} to {stop:,},"):
            self.instance.train(start, stop)
        if self._needs_starts and not self.env.starts_read:
            raise InputError(
                f"`starts` has no effect on {self._name}. Begin each game on `game.start(episode)`."
            )

    def rate(self, boards: Boards) -> Floats:
        with self._calling("rate"):
            answer = self.instance.rate(positions := self.env.for_users.handed(boards))
        shape = len(boards), self.game.actions
        try:
            if not isinstance(self.game, Board) or isinstance(next(iter(answer), None), Mapping):
                answer = [self._per_action(*pair) for pair in zip(positions, answer, strict=True)]
            ratings = np.array(answer, dtype=np.float64, order="C")
        except (TypeError, ValueError, RuntimeError):
            ratings = np.empty(())
        if ratings.shape != shape:
            found = f"shape {ratings.shape}" if ratings.shape else f"a {type(answer).__name__}"
            wanted = "a list with a dict from moves to numbers for each position"
            if isinstance(self.game, Board):
                wanted = f"a number for each square of each board, here in shape {shape}"
            raise InputError(f"{self._name}.rate returned {found}. Return {wanted}.")
        self._check_finite(boards, ratings)
        return ratings

    def _per_action(self, position: Any, given: Any) -> list[Any]:
        """A move that a mapping leaves out is rated 0. A list is in the order of `moves`."""
        moves = self.env.for_users.actions(position)
        ratings = (
            [given.get(move, 0.0) for move in moves] if isinstance(given, Mapping) else [*given]
        )
        return ratings + [0.0] * (self.game.actions - len(moves))

    def state(self) -> State:
        with self._calling("state"):
            theirs = self.instance.state()
        state = {"generator": np.array(self._generator_text()), **to_arrays(theirs, self._name)}
        if not self.game.has_graph:
            return state
        # With these, the checkpoint plays without the class.
        rated = np.flatnonzero(self.ratings())
        return {**state, **places(self.env.graph, rated), "rating": self.ratings()[rated]}

    def restore(self, state: State) -> None:
        self._ratings, theirs = None, from_arrays(state)
        with self._calling("restore"):
            self.instance.restore(theirs)
        self._generator.bit_generator.state = json.loads(str(state["generator"]))

    def rate_for_proof(self, boards: Boards) -> Floats:
        """Their code is watched for random moves, which a walk would follow only one of."""
        before, some = (self._generator_text(), global_generators()), boards[:_ASKED_TWICE]
        ratings = self.rate(boards)
        twice = ratings[:_ASKED_TWICE], self.rate(some)
        first, again = (best_rated(self.game, some, one) for one in twice)
        if before != (self._generator_text(), global_generators()) or (first != again).any():
            self._has_rated_at_random = True
        return ratings

    def basis(self) -> Basis:
        if self._has_rated_at_random:
            return _RANDOM
        if self.game.has_graph:  # there its checkpoint holds every rating
            return "data"
        return "declared" if self._is_declared else _UNDECLARED

    def _generator_text(self) -> str:
        return json.dumps(self._generator.bit_generator.state)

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
        legal = self.game.legal(boards)
        for row, square in np.argwhere(legal & ~np.isfinite(ratings))[:1]:
            board = self.game.text(boards[row])
            raise InputError(
                f"{self._name}.rate gave {ratings[row, square]} for a legal move on {board}. If "
                "training has diverged, lower its step size or learning rate."
            )


def global_generators() -> dict[str, object]:
    """The state of each that a library shares among all its users."""
    numpy_state: Any = np.random.get_state(legacy=False)["state"]
    states: dict[str, object] = {
        "`random`": random.getstate(),
        "`np.random`": (numpy_state["key"].tobytes(), numpy_state["pos"]),
    }
    if "torch" in sys.modules:
        states["PyTorch"] = sys.modules["torch"].get_rng_state().numpy().tobytes()
    return states


def to_arrays(theirs: object, owner: str) -> State:
    if not isinstance(theirs, Mapping):
        raise InputError(f"{owner}.state must return a dict of numpy arrays, by name.")
    arrays: dict[str, Any] = {}
    layout = {}
    for name, value in theirs.items():
        if not isinstance(name, str) or not re.fullmatch(r"[\w./-]+", name):
            raise InputError(
                f"{owner}.state has the key {str(name)[:40]}. Its keys must be names, such as "
                '"values", each for a whole array.'
            )
        try:
            if _has_structure(value):
                layout[name] = _described(value, arrays)
            else:
                arrays[_THEIRS + name] = _array(value)
        except (TypeError, ValueError, RuntimeError):
            raise InputError(
                f"{owner}.state has a {type(value).__name__} under {name!r}, which only a pickle "
                "could store. Give an array of numbers or text: for a dict, its keys in one and "
                "its values in another."
            ) from None
    return arrays | ({_LAYOUT: np.array(json.dumps(layout))} if layout else {})


def from_arrays(state: State) -> dict[str, Any]:
    plain = {n.removeprefix(_THEIRS): state[n].copy() for n in state if n.startswith(_THEIRS)}
    layout = json.loads(str(state[_LAYOUT])) if _LAYOUT in state else {}
    return plain | {name: _rebuilt(described, state) for name, described in layout.items()}


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _has_structure(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_structure, value[:1]))
    return _is_tensor(value) or isinstance(value, Mapping)


def _array(value: object) -> Any:
    array = np.array(value)
    if array.dtype.hasobject:
        raise TypeError
    return array


def _described(value: Any, arrays: dict[str, Any]) -> list[Any]:
    """Its kind, and what it takes to make it again."""
    if value is None or type(value) in (bool, int, float, str):
        return ["plain", value]
    if isinstance(value, Mapping) and all(type(key) in (int, str) for key in value):
        return ["dict", [[key, _described(value[key], arrays)] for key in value]]
    if type(value) in (list, tuple):
        return [type(value).__name__, [_described(item, arrays) for item in value]]
    name = f"{_PART}{len(arrays)}"
    if not _is_tensor(value):
        arrays[name] = _array(value)
        return ["array", name]
    is_bfloat = str(value.dtype) == "torch.bfloat16"  # which numpy lacks, and single holds exactly
    arrays[name] = (value.float() if is_bfloat else value).numpy(force=True).copy()
    return ["bfloat16" if is_bfloat else "tensor", name]


def _rebuilt(described: list[Any], state: State) -> Any:
    kind, content = described
    if kind == "plain":
        return content
    if kind == "dict":
        return {key: _rebuilt(item, state) for key, item in content}
    if kind in ("list", "tuple"):
        items = [_rebuilt(item, state) for item in content]
        return items if kind == "list" else tuple(items)
    if kind == "array":
        return state[content].copy()
    # A checkpoint makes us import nothing. The learner that takes tensors has imported PyTorch.
    if "torch" not in sys.modules:
        raise InputError("this checkpoint holds tensors. Import torch at the top of your learner.")
    tensor = sys.modules["torch"].from_numpy(state[content].copy())
    return tensor.bfloat16() if kind == "bfloat16" else tensor
