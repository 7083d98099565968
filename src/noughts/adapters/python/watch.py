"""All that an answer may depend on besides the board: draws, the clock and memory."""

import gc
import random
import sys
import time
from contextlib import suppress
from functools import partial
from itertools import chain
from types import BuiltinFunctionType, CellType, FunctionType
from typing import Any

from noughts.adapters.python import clock, generators
from noughts.adapters.python.draws import UNFOLLOWED, draws
from noughts.adapters.python.memory import Memory
from noughts.worker.failures import is_library

_replaced: dict[int, tuple[Any, Any]] = {}  # by id: the real thing, and its stand-in


def install() -> None:
    """Put the stand-ins in place for good. So this is only for a worker."""
    sys.addaudithook(partial(clock.audit, time.time_ns()))
    for holder, name, stand_in in chain(generators.stand_ins(), clock.stand_ins()):
        real = getattr(holder, name)
        if not isinstance(holder, type):
            _replaced[id(real)] = real, stand_in
        setattr(holder, name, stand_in)


class Watch:
    """On some code that has been loaded, before its first call."""

    def __init__(self, roots: list[Any], others: generators.Others) -> None:
        memory, is_stale = Memory(roots), False
        # Code that was loaded before `install` may have run `from random import random`.
        stand_ins = {key: new for key, (_, new) in _replaced.items()} | clock.FOR_USERS
        for space in memory.namespaces:
            if found := {k: stand_ins[id(v)] for k, v in space.items() if id(v) in stand_ins}:
                space.update(found)
                is_stale = True
        for cell in (one for one in memory.seen.values() if type(one) is CellType):
            with suppress(ValueError, KeyError):  # it is empty, or holds something else
                cell.cell_contents, is_stale = stand_ins[id(cell.cell_contents)], True
        memory = Memory(roots) if is_stale else memory
        self.can_fork = not memory.out_of_sight
        self.unseen = draws.unseen or out_of_sight(memory.out_of_sight) or _out_of_reach(memory)
        self.generators = others
        draws.reset()
        gc.freeze()  # so that a copy's collector doesn't touch, and so copy, every page


def out_of_sight(libraries: set[str]) -> str:
    return f"uses {min(libraries)}, whose work can't be followed" if libraries else ""


def _out_of_reach(memory: Memory) -> str:
    for one in memory.seen.values():
        if isinstance(one, BuiltinFunctionType):
            if isinstance(one.__self__, random.Random) or one.__name__ == "urandom":
                return UNFOLLOWED
            is_time = id(one) in _replaced and one.__module__ == "time"
            if is_time or one.__qualname__ in ("datetime.now", "datetime.utcnow"):
                return clock.READS_THE_CLOCK
        is_theirs = type(one) is FunctionType and not is_library(one.__code__.co_filename)
        if is_theirs and clock.COMPILED_CLOCKS.intersection(one.__code__.co_names):
            return clock.READS_THE_CLOCK
    return ""
