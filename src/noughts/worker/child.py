"""The child process: it runs the user's code, and answers requests with lines of JSON."""

import base64
import json
import mmap
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from noughts.support.errors import InputError

_LARGEST_FILE = 1 << 30  # that the code may write


def main() -> None:
    channel, lifeline, clock = map(int, sys.argv[1:])
    _start_guard(channel, lifeline)
    os.set_inheritable(channel, False)
    with suppress(ValueError):  # the limit is already lower
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
    host, pid = _Host(memoryview(mmap.mmap(clock, 8)).cast("q")), os.getpid()
    stream = socket.socket(fileno=channel).makefile("rwb")
    for line in stream:
        action, *arguments = json.loads(line)
        try:
            reply = {"result": getattr(host, action)(*arguments)}
        except InputError as error:
            reply = {"error": str(error)}
        if os.getpid() != pid:  # the code forked, and this is the copy
            break
        stream.write(json.dumps(reply, default=repr).encode() + b"\n")
        stream.flush()
    os._exit(0)  # without waiting for any thread that the code started


def _start_guard(channel: int, lifeline: int) -> None:
    """A process that ends this one, and all that it starts, once our parent has gone.

    The system closes the lifeline however the parent ends. A thread would not do: code that is
    stuck in a compiled loop keeps it from running.
    """
    host = os.getpid()
    if os.fork():
        os.close(lifeline)
        return
    try:
        os.close(channel)
        os.read(lifeline, 1)
        end_descendants(host)
    finally:
        os.killpg(0, signal.SIGKILL)


def end_descendants(pid: int) -> None:
    """Some may have left the process group."""
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if process.pid != os.getpid():
                    process.kill()


class _Host:
    """Each public method is a request. Imports wait for the guard to fork, to keep it small."""

    def __init__(self, clock: memoryview) -> None:
        self._clock = clock
        self._loaded: Any = None

    def prepare(self, libraries: list[str]) -> None:
        """Our own start-up, which doesn't count against the code's time."""
        import gc

        from noughts.worker import failures
        from noughts.worker import loader as scripts

        for library in ["noughts.adapters.python.sources", *libraries]:
            with suppress(ImportError):
                import_module(library)
        scripts.ignore_bytecode()
        failures.seed_generators()
        sys.stdin = failures.NoKeyboard()
        gc.freeze()  # so that looking for the code's generators passes over our own objects

    def load(self, source: list[Any], game: list[Any], batch: bool) -> dict[str, Any] | None:
        from noughts.adapters.python import callee, forms, sources

        self._loaded = sources.load(sources.Source(*source), forms.Game(*game), batch)
        if not isinstance(self._loaded, callee.Callee):
            return None
        if torch := sys.modules.get("torch"):
            torch.manual_seed(0)
        self._loaded.clock = self._clock
        return self._loaded.about

    def ask(self, cells: str, count: int, form: list[Any], afresh: bool) -> Any:
        import numpy as np

        from noughts.adapters.python.forms import Form

        boards = np.frombuffer(base64.b64decode(cells), dtype=np.int8).reshape(count, -1)
        parts = (tuple(part) if isinstance(part, list) else part for part in form)
        return self._loaded.ask(boards, Form._make(parts), afresh)

    def read(self, name: str, board: str, options: dict[str, Any]) -> Any:
        """What was loaded is a table or a policy, so read it here and send the agent."""
        from noughts.adapters.code.parcels import packed
        from noughts.adapters.loading import load_agent
        from noughts.adapters.options import Reading

        return packed(load_agent(self._loaded, board, Reading(**options), name=name))
