"""Stand-ins for the generators of `random` and numpy, and a watch on all the others."""

import gc
import math
import os
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.random import Generator as _Generator
from numpy.random import RandomState as _RandomState

from noughts.adapters.python.clock import StandsIn
from noughts.adapters.python.draws import Uniform, draws
from noughts.worker.failures import is_library

_default_rng, _python_seed = np.random.default_rng, random.Random.seed
UNSEEDED = "draws from an unseeded generator as it loads"
_GO_BETWEENS = {"random", "secrets", "uuid", __name__}
_NO_DRAWS = {"seed", "get_state", "set_state", "bit_generator"}

_seeds = count()  # for generators that the code leaves unseeded, so that a run repeats


def _unfollowed(generator: Any) -> None:
    """While a file loads, draws aren't followed. Those of a seeded generator always end alike."""
    if not draws.is_loading:
        draws.notice()
    elif not getattr(generator, "is_seeded", False) and _is_drawn_for_user(generator):
        draws.notice(UNSEEDED)


def _is_drawn_for_user(generator: Any) -> bool:
    """A library draws for itself as it is imported, and takes entropy for names and seeds."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    between = takewhile(lambda frame: is_library(frame.f_code.co_filename), frames)
    modules = {str(frame.f_globals.get("__name__")) for frame in between} - _GO_BETWEENS
    if isinstance(generator, _Generator | _RandomState):
        return not any("importlib" in name for name in modules)
    return not modules


def _is_seed(seed: Any) -> bool:
    return seed is not None and not draws.is_seeded_by_clock


def _seed_for(generator: Any, seed: Any) -> Any:
    generator.is_seeded = _is_seed(seed)
    return seed if generator.is_seeded else next(_seeds)


@contextmanager
def _unwatched() -> Iterator[None]:
    """numpy's methods call one another, and only the outermost call is a draw."""
    before = draws.following, draws.used, draws.unseen
    draws.following = False
    try:
        yield
    finally:
        draws.following, draws.used, draws.unseen = before


class _Followed:
    """Each method gives what numpy's of that name does, or None if that can't be followed."""

    @staticmethod
    def random(size: Any = None, *_: Any, **__: Any) -> Any:
        return Uniform() if size is None else None

    random_sample = rand = random

    @staticmethod
    def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        is_one = size is None and np.ndim(low) == np.ndim(high) == 0
        return low + Uniform() * (high - low) if is_one else None

    @staticmethod
    def integers(low: Any, high: Any = None, size: Any = None, *_: Any, **options: Any) -> Any:
        low, high = (0, low) if high is None else (low, high)
        if size is not None or np.ndim(low) or np.ndim(high) or _:
            return None
        choices = int(high) - int(low) + options.get("endpoint", False)
        return int(low) + draws.below(choices) if draws.can_follow(choices) else None

    randint = integers

    @staticmethod
    def choice(a: Any, size: Any = None, replace: Any = True, p: Any = None, **others: Any) -> Any:
        items = np.arange(a) if np.ndim(a) == 0 else np.asarray(a)
        if size not in (None, 1) or others or not draws.can_follow(len(items)):
            return None
        place = draws.below(len(items)) if p is None else draws.choose(np.divide(p, np.sum(p)))
        return items[place] if size is None else items[[place]]

    @staticmethod
    def permutation(x: Any, **others: Any) -> Any:
        items = np.arange(x) if np.ndim(x) == 0 else np.asarray(x)
        if others or len(items) > 20 or not draws.can_follow(math.factorial(len(items))):
            return None
        places = list(range(len(items)))
        return items[[places.pop(draws.below(len(places))) for _ in items]]


def _numpy_method(real: Callable[..., Any], name: str) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        if name == "shuffle" and draws.following and len(arguments) == 1 and not options:
            items = arguments[0]
            if (order := _Followed.permutation(len(items))) is not None:
                items[:] = [items[n] for n in order] if isinstance(items, list) else items[order]
                return None
        with _unwatched():  # this checks the arguments, and shows the type of the result
            drawn = real(self, *arguments, **options)
        follow = getattr(_Followed, name, None) if draws.following else None
        if follow is None or (found := follow(*arguments, **options)) is None:
            _unfollowed(self)
            return drawn
        return type(drawn)(found) if isinstance(drawn, int | np.integer) else found

    return method


class Generator(_Generator, metaclass=StandsIn):
    is_seeded = True  # or else its bit generator has taken entropy, which is noticed


class RandomState(_RandomState, metaclass=StandsIn):
    def __init__(self, seed: Any = None) -> None:
        with _unwatched():  # numpy takes entropy first, even if it is given a seed
            super().__init__(_seed_for(self, seed))

    def seed(self, seed: Any = None) -> None:
        super().seed(_seed_for(self, seed))


_shared = RandomState()  # behind the functions of `np.random`


def default_rng(seed: Any = None) -> Any:
    if isinstance(seed, _Generator):
        return seed
    generator = Generator(_default_rng(seed if _is_seed(seed) else next(_seeds)).bit_generator)
    generator.is_seeded = _is_seed(seed)
    return generator


def stand_ins() -> Iterator[tuple[Any, str, Any]]:
    """What to replace: a module or a class, a name, and the new value."""
    for kind in (random.Random, random.SystemRandom):
        yield from _python_stand_ins(kind)
    yield random.Random, "seed", _seed
    for name in ("random", "getrandbits", "seed"):  # bound to the methods that were replaced
        yield random, name, getattr(vars(random)["_inst"], name)
    yield os, "urandom", _noticed(os.urandom)
    yield random, "_urandom", os.urandom
    for ours in (Generator, RandomState):
        for name in dir(real := ours.__mro__[1]):
            if not name.startswith("_") and name not in _NO_DRAWS:
                yield ours, name, _numpy_method(getattr(real, name), name)
        yield np.random, ours.__name__, ours
    yield np.random.mtrand, "_rand", _shared  # scipy and scikit-learn draw from it
    yield np.random, "default_rng", default_rng
    for name in dir(_RandomState):
        if not name.startswith("_") and hasattr(np.random, name):
            yield np.random, name, getattr(_shared, name)


def _seed(self: Any, a: Any = None, version: int = 2) -> None:
    _python_seed(self, _seed_for(self, a), version)


def _noticed(real: Callable[..., Any]) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        _unfollowed(arguments[0])
        return real(*arguments)

    return function


def _python_stand_ins(kind: Any) -> Iterator[tuple[Any, str, Any]]:
    """All the methods of Python's generators draw through these three."""
    real_float, real_below = _noticed(kind.random), kind._randbelow

    def number(self: Any) -> Any:
        return Uniform() if draws.following else real_float(self)

    def below(self: Any, choices: int) -> Any:
        return draws.below(choices) if draws.can_follow(choices) else real_below(self, choices)

    yield kind, "random", number
    yield kind, "_randbelow", below
    yield kind, "getrandbits", _noticed(kind.getrandbits)


class Others:
    """The generators that exist now, with PyTorch's and numba's. A draw shows in their state."""

    def __init__(self) -> None:
        kinds = (random.Random, _Generator, _RandomState)
        found = [one for one in gc.get_objects() if issubclass(type(one), kinds)]
        self._all = [one for one in found if not isinstance(one, random.SystemRandom)]
        # If the stand-ins come later, a library may hold one of the methods that they replace.
        is_replaced = random.Random.seed is _seed
        followed = [Generator, RandomState, *([random.Random] if is_replaced else [])]
        self._real = [one for one in self._all if type(one) not in followed]

    def states(self) -> list[Any]:
        found = list(map(_state, self._real))
        if torch := sys.modules.get("torch"):
            found.append(torch.get_rng_state().numpy().tobytes())
        if numba := sys.modules.get("numba._helperlib"):
            pointers = numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()
            found += map(numba.rnd_get_state, pointers)
        return found

    def reseed(self, seed: int) -> None:
        """Or every copy of a worker would draw the same numbers."""
        global _seeds
        _seeds = count(seed << 12 & 0x7FFFFFFF)
        for one in (*self._all, _shared):
            if isinstance(one, random.Random):
                _python_seed(one, next(_seeds))
            else:
                bits = one._bit_generator
                bits.state = type(bits)(next(_seeds)).state
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    return _comparable(generator._bit_generator.state)


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
