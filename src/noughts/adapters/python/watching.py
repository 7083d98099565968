"""Noticing that a call drew random numbers, or changed something that the next one may read."""

import gc
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

_LONGEST = 64  # a list that is any longer is a log or a memo, not the memory of one game


class Generators:
    """The random generators that we can find. Looking at one costs more than many a call, so
    only those that have been seen to move are looked at after each."""

    def __init__(self) -> None:
        self.states: dict[int, Callable[[], Any]] = {}  # by the generator's id
        self.has_news = False  # whether the last look found one moving for the first time
        self._moving: set[int] = set()

    def find(self) -> None:
        self.states[id(random)] = random.getstate
        self.states[id(np.random)] = lambda: _numpy(np.random.get_state(legacy=False))
        for found in gc.get_objects():
            kind = type(found)
            if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
                self.states[id(found)] = found.getstate
            elif issubclass(kind, np.random.BitGenerator):
                self.states[id(found)] = lambda bits=found: _numpy(bits.state)  # type: ignore[misc]
        if torch := sys.modules.get("torch"):
            self.states[id(torch)] = lambda: torch.get_rng_state().numpy().tobytes()

    def all(self) -> dict[int, Any]:
        return {key: state() for key, state in self.states.items()}

    def any_moved(self, before: dict[int, Any]) -> bool:
        moved = {key for key, state in self.all().items() if state != before[key]}
        self.has_news = not moved <= self._moving
        self._moving |= moved
        return bool(moved)

    def watch(self, calls: Iterable[Any]) -> tuple[list[Any], list[int]]:
        """The results of calls, made as they are read, and the places of those that drew."""
        watched = [self.states[key] for key in self._moving]
        if not watched:
            return list(calls), []
        answers, drew, before = [], [], [state() for state in watched]
        for place, answer in enumerate(calls):
            answers.append(answer)
            after = [state() for state in watched]
            drew += [place] * (after != before)
            before = after
        return answers, drew


def _numpy(state: Any) -> Any:
    if isinstance(state, dict):
        return [_numpy(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state


def variables(function: Any) -> list[Any]:
    """A fingerprint of the variables of a function's object, class, module and closure."""
    owner = getattr(function, "__self__", function)
    held = [*(getattr(function, "__defaults__", None) or ())]
    for space in (owner, type(owner)):
        held += getattr(space, "__dict__", {}).values()
    held += getattr(function, "__globals__", {}).values()
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # not yet assigned
            held.append(cell.cell_contents)
    return [_fingerprint(value) for value in held]


def _fingerprint(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind in (int, str, bool, float):
        return hash(value)
    if kind in (list, tuple, dict, set) and len(value) <= _LONGEST and depth < 2:
        return [
            _fingerprint(item, depth + 1) for item in (value.values() if kind is dict else value)
        ]
    return id(value)
