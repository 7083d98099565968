"""Running other people's code, which may print, exit, wait for input or draw random numbers."""

import io
import os
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from noughts.support.errors import InputError, unknown


@contextmanager
def contained() -> Iterator[None]:
    """No keyboard, no printing, and the same random numbers every time."""
    keyboard, states = sys.stdin, (random.getstate(), np.random.get_state())
    sys.stdin = io.StringIO()
    random.seed(0)
    np.random.seed(0)
    try:
        with redirect_stdout(io.StringIO()), _without_descriptor_1():
            yield
    finally:
        sys.stdin = keyboard
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextmanager
def _without_descriptor_1() -> Iterator[None]:
    """Compiled libraries and child processes write past `sys.stdout`."""
    _flush()
    saved = os.dup(1)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        _flush()
        os.dup2(saved, 1)
        os.close(saved)


def _flush() -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()


def failure(error: BaseException) -> str:
    """What went wrong in the user's code and where, on one line."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = (
        "" if isinstance(error, SyntaxError) else f" ({Path(frame.filename).name}:{frame.lineno})"
    )
    if isinstance(error, SystemExit):
        return f"called exit{where}"
    if isinstance(error, EOFError):
        return f"asked for input{where}"
    return f"raised {type(error).__name__}: {' '.join(str(error).split())[:200]}{where}"


@contextmanager
def imported(path: Path, name: str) -> Iterator[Any]:
    """The object of this name in a Python file, whose neighbours it can import meanwhile."""
    folder, before = path.resolve().parent, set(sys.modules)
    module = ModuleType(f"noughts_agent_{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module  # dataclasses look their module up
    sys.path.insert(0, str(folder))
    arguments, sys.argv = sys.argv, [str(path)]
    try:
        _run(path, module)
        yield _look_up(path, module, name)
    finally:
        sys.argv = arguments
        with suppress(ValueError):
            sys.path.remove(str(folder))
        # The next agent may have neighbours of the same names.
        for added in set(sys.modules) - before:
            file = Path(getattr(sys.modules[added], "__dict__", {}).get("__file__") or "/")
            if folder == file.parent or folder / added.partition(".")[0] in file.parents:
                del sys.modules[added]


def _run(path: Path, module: ModuleType) -> None:
    try:
        with contained():
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        advice = "Correct that"
        if isinstance(error, SystemExit | EOFError):
            advice = 'Put its script under `if __name__ == "__main__":`'
        raise InputError(f"importing {path} {failure(error)}. {advice}.") from error


def _look_up(path: Path, module: ModuleType, name: str) -> Any:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        defined = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        problem = unknown("function", name, defined or ["none is defined"])
        raise InputError(f"{path}: {problem}") from None
