"""Noticing that code depends on the world outside it: the clock, threads, programs or files."""

import builtins
import datetime
import dis
import operator
import os
import signal
import stat
import sys
import threading
import time
import timeit
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from noughts.adapters.python.draws import draws
from noughts.worker.failures import is_library

READS_THE_CLOCK = "reads the clock"
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime")
_CALENDARS = ("localtime", "gmtime", "ctime", "asctime", "strftime")
_NOW = ("now", "utcnow", "today")
_real_import = builtins.__import__
_PRINTERS = {"print", "pprint", "write", "debug", "info", "warning", "log"}
_EVENTS = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn"), "starts a program"),
    **dict.fromkeys(("socket.connect", "sqlite3.connect"), "uses a server or a database"),
}


class ClockReading:
    """A time, or anything computed from one. To use it for more than printing is noticed."""

    __array_priority__ = 1000

    def __init__(self, value: Any) -> None:
        self._value = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return ClockReading(getattr(self._value, name))


def _computing(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(*arguments: Any) -> ClockReading:
        values = (one._value if isinstance(one, ClockReading) else one for one in arguments)
        return ClockReading(function(*values))

    return method


def _revealing(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: ClockReading, *arguments: Any) -> Any:
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        theirs = next((one for one in frames if not is_library(one.f_code.co_filename)), None)
        if not (theirs and _is_in_a_print(theirs.f_code, theirs.f_lasti)):
            draws.notice(READS_THE_CLOCK)
        return function(self._value, *arguments)

    return method


def _reflected(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda right, left: function(left, right)


for _name in "add sub mul truediv floordiv mod pow lt le gt ge eq ne neg abs getitem call".split():
    setattr(ClockReading, f"__{_name}__", _computing(getattr(operator, _name)))
    setattr(ClockReading, f"__r{_name}__", _computing(_reflected(getattr(operator, _name))))
for _function in (round, divmod):
    setattr(ClockReading, f"__{_function.__name__}__", _computing(_function))
for _reveal in (bool, int, float, str, repr, format, hash, iter, operator.index):
    setattr(ClockReading, f"__{_reveal.__name__}__", _revealing(_reveal))


@cache
def _is_in_a_print(code: CodeType, offset: int) -> bool:
    """Whether an instruction lies within a call such as `print(...)` or `log.info(...)`."""
    spans = [
        (step, (at.lineno or 0, at.col_offset or 0), (at.end_lineno or 0, at.end_col_offset or 0))
        for step in dis.get_instructions(code)
        if (at := step.positions)
    ]
    _, start, end = [span for span in spans if span[0].offset <= offset][-1]
    printers = {
        first for step, first, _ in spans if step.opcode in dis.hasname and step.argval in _PRINTERS
    }
    calls = [(first, last) for step, first, last in spans if step.opname.startswith("CALL")]
    return any(first in printers and first <= start and end <= last for first, last in calls)


def _watched(real: Callable[..., Any]) -> Callable[..., Any]:
    def read(*arguments: Any, **options: Any) -> Any:
        caller = sys._getframe(1).f_code.co_filename
        if is_library(caller) or not (draws.following or draws.is_loading):
            return real(*arguments, **options)
        return _computing(lambda *values: real(*values, **options))(*arguments)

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
