"""Noticing that code depends on the world outside it: the clock, threads, programs or files."""

import builtins
import datetime
import os
import signal
import stat
import sys
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from noughts.adapters.python.draws import draws
from noughts.adapters.python.timestamps import uses
from noughts.worker.failures import is_library

READS_THE_CLOCK = "reads the clock"
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime")
_CALENDARS = ("localtime", "gmtime", "ctime", "asctime", "strftime")
_NOW = ("now", "utcnow", "today")
_real_import = builtins.__import__
# These read the clock in compiled code, for which nothing can stand in.
COMPILED_CLOCKS = {"Timestamp", "datetime64", "get_ticks", "getrusage"}
_EVENTS = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn"), "starts a program"),
    **dict.fromkeys(("socket.connect", "sqlite3.connect"), "uses a server or a database"),
}


def _watched(real: Callable[..., Any]) -> Callable[..., Any]:
    def read(*arguments: Any, **options: Any) -> Any:
        caller = sys._getframe(1)
        if (draws.following or draws.is_loading) and not is_library(caller.f_code.co_filename):
            found = uses(caller.f_code, caller.f_lasti)
            draws.is_seeded_by_clock |= "seed" in found
            if "decision" in found:
                draws.notice(READS_THE_CLOCK)
        return real(*arguments, **options)

    return read


class StandsIn(type):
    """For a subclass that takes its base's name, against which other objects are checked."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.__mro__[1])


# Compiled libraries need the real class, so only a user's code gets these.
_methods = {name: staticmethod(_watched(getattr(datetime.datetime, name))) for name in _NOW}
_datetime = StandsIn("datetime", (datetime.datetime,), _methods | {"__module__": "datetime"})
_module = ModuleType("datetime")
vars(_module).update(vars(datetime), datetime=_datetime)
FOR_USERS = {id(datetime): _module, id(datetime.datetime): _datetime}


def _import(name: str, *arguments: Any, **options: Any) -> Any:
    module = _real_import(name, *arguments, **options)
    is_theirs = module is datetime and not is_library(sys._getframe(1).f_code.co_filename)
    return _module if is_theirs else module


def stand_ins() -> Iterator[tuple[Any, str, Any]]:
    """What to replace: a module, a name, and the new value."""
    for name in (*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS), *_CALENDARS):
        yield time, name, _watched(getattr(time, name))
    yield timeit, "default_timer", time.perf_counter
    for holder in (timeit, timeit.Timer):
        for name in ("timeit", "repeat"):
            yield holder, name, _watched(getattr(holder, name))
    yield os, "times", _watched(os.times)
    yield builtins, "__import__", _import
    for name in ("alarm", "setitimer"):
        yield signal, name, _noticed(getattr(signal, name), READS_THE_CLOCK)
    yield threading.Thread, "start", _noticed(threading.Thread.start, "starts threads")


def _noticed(real: Callable[..., Any], what: str) -> Callable[..., Any]:
    def start(*arguments: Any) -> Any:
        if not draws.is_loading:
            draws.notice(what)
        return real(*arguments)

    return start


def audit(started_ns: int, event: str, arguments: tuple[Any, ...]) -> None:
    """For `sys.addaudithook`. A file that has changed is a memory that no copy starts afresh."""
    if not draws.following:
        return
    if event in _EVENTS:
        draws.notice(_EVENTS[event])
    elif event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
        if str(arguments[0]).endswith(".pyc"):  # an import has just written that
            return
        with suppress(OSError):
            found = os.stat(arguments[0])  # noqa: PTH116
            if stat.S_ISCHR(found.st_mode) or found.st_mtime_ns > started_ns:
                draws.notice("reads a file that changes")
