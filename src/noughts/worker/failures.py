"""Other people's code may raise, exit, print, wait for input or draw random numbers."""

import io
import os
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np

_OURS = f"{Path(__file__).parents[1]}/"
_PATIENCE = 3  # requests for input from one frame, before it is taken to swallow our refusals


class AskedForInput(BaseException):
    """No Exception, since a game loop catches those and asks again."""


class AgentError(Exception):
    """What a program or a network did wrong, in words that follow its name."""


class NoKeyboard(io.StringIO):
    _asker: FrameType | None = None
    _requests = 0

    def readline(self, size: int = -1, /) -> NoReturn:  # type: ignore[override]
        asker = sys._getframe(1)
        self._requests = self._requests + 1 if asker is self._asker else 0
        self._asker = asker
        if self._requests > _PATIENCE:  # a bare `except`, which only a tracer can raise from
            asker.f_trace = _leave
            sys.settrace(lambda *_: None)
        raise AskedForInput

    read = __next__ = readline  # type: ignore[assignment]


def _leave(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        raise AskedForInput
    return _leave


def failure(error: BaseException) -> str:
    """What went wrong in the user's code and where, on one line."""
    if isinstance(error, AgentError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_OURS)]
    where = f" ({Path(theirs[-1].filename).name}:{theirs[-1].lineno})" if theirs else ""
    if isinstance(error, SystemExit):
        return f"called exit{where}"
    if isinstance(error, AskedForInput | EOFError):
        return f"asked for input{where}"
    detail = " ".join(str(error)[:2000].split())[:200]
    where = "" if isinstance(error, SyntaxError) else where
    return f"raised {type(error).__name__}{': ' * bool(detail)}{detail}{where}"


def seed_generators() -> None:
    random.seed(0)
    np.random.seed(0)


@contextmanager
def contained() -> Iterator[None]:
    """For code in our own process: no keyboard, no printing, and the same random numbers."""
    keyboard, states = sys.stdin, (random.getstate(), np.random.get_state())
    sys.stdin = NoKeyboard()
    seed_generators()
    try:
        with Path(os.devnull).open("w", errors="ignore") as nowhere, redirect_stdout(nowhere):
            yield
    finally:
        sys.stdin = keyboard
        random.setstate(states[0])
        np.random.set_state(states[1])
