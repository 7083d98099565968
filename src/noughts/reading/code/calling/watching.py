"""Noticing that a call drew random numbers, or changed something that the next one may read."""

import gc
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

_LONGEST = 64  # a list that is any longer is a log or a memo, not the memory of one game


def generators() -> list[Callable[[], Any]]:
    """For each random generator that we can find, a function that gives its state."""
    states: list[Callable[[], Any]] = [random.getstate, lambda: _numpy(np.random.get_state(False))]
    for found in gc.get_objects():
        kind = type(found)
        if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
            states.append(found.getstate)
        elif issubclass(kind, np.random.BitGenerator):
            states.append(lambda bits=found: _numpy(bits.state))  # type: ignore[misc]
    if torch := sys.modules.get("torch"):
        states.append(lambda: torch.get_rng_state().numpy().tobytes())
    return states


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
