"""Code in a child process, with limits on its time, memory and output.

This guards against accidents. It is no sandbox: the code can do all that its user can.
"""

import base64
import json
import mmap
import os
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import psutil

from noughts.adapters.options import Reading
from noughts.adapters.python.forms import Form
from noughts.adapters.python.replies import Reply
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.worker.child import end_descendants

# Called many times a second with the number of answers so far. It may raise, to stop the work.
Progress: TypeAlias = Callable[[int], None]

OUR_SECONDS = 120  # for our own part of the child's work
_TICK, _CENSUS = 0.05, 0.5  # seconds between looks at the child, and for processes that it started
_LAST_WORDS, _LARGEST_REPLY = 2000, 1 << 30
_START = (
    f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
    "from noughts.worker.child import main; main()"
)
# No window may open, and sets of text keep one order from run to run.
_ENVIRONMENT = {
    "DISPLAY": "",
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "PYTHONHASHSEED": "0",
}


class StoppedError(Exception):
    """The child crashed or broke a limit, while it had the board at `place` in hand."""

    def __init__(self, what: str, advice: str, place: int) -> None:
        self.what, self.advice, self.place = what, advice, place


@contextmanager
def started(reading: Reading, progress: Progress | None = None) -> Iterator["Child"]:
    with ExitStack() as ours, ExitStack() as theirs:
        channel, far_end = socket.socketpair()
        ours.enter_context(channel)
        theirs.enter_context(far_end)
        watched, lifeline = os.pipe()
        ours.callback(os.close, lifeline)
        theirs.callback(os.close, watched)
        file = theirs.enter_context(tempfile.TemporaryFile())
        file.truncate(8)
        clock = ours.enter_context(mmap.mmap(file.fileno(), 8))
        shared = [far_end.fileno(), watched, file.fileno()]
        process = subprocess.Popen(
            [sys.executable, "-P", "-B", "-c", _START, *map(str, shared)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            pass_fds=shared,
            start_new_session=True,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **_ENVIRONMENT},
        )
        ours.enter_context(process)
        ours.callback(_end, process)
        theirs.close()
        selector = ours.enter_context(selectors.DefaultSelector())
        yield Child(process, channel, clock, selector, reading, progress)


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        end_descendants(process.pid)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


class Child:
    """Stands in for the `Callee` that it holds."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        channel: socket.socket,
        clock: mmap.mmap,
        selector: selectors.BaseSelector,
        reading: Reading,
        progress: Progress | None,
    ) -> None:
        self.about: dict[str, Any] = {}
        self.errors: dict[str, BaseException] = {}  # exceptions stay in the child
        self._process, self._channel, self._clock = process, channel, clock
        self._selector, self._reading, self._progress = selector, reading, progress
        self._answers, self._last_words = 0, b""
        self._family = [psutil.Process(process.pid)]
        self._looked = self._counted = 0.0
        assert process.stderr
        selector.register(channel, selectors.EVENT_READ)
        selector.register(process.stderr, selectors.EVENT_READ)
        channel.settimeout(OUR_SECONDS)

    def ask(self, boards: Boards, form: Form, afresh: bool = False) -> Reply:
        cells = base64.b64encode(boards.tobytes()).decode()
        reply = Reply(*self.request("ask", cells, len(boards), form, afresh))
        self._answers += len(boards)
        return reply

    def request(self, *message: Any, grace: float = 0) -> Any:
        """The time limit starts again with each board. `grace` is added to it."""
        self._clock[:] = bytes(8)
        with suppress(OSError):  # it has died, which the wait finds out
            self._channel.sendall(json.dumps(message).encode() + b"\n")
        try:
            reply = json.loads(self._receive(self._reading.time_limit + grace))
        except json.JSONDecodeError:
            raise self._stopped("wrote to a file that it didn't open", "Correct that.") from None
        if "error" in reply:
            raise InputError(reply["error"])
        return reply["result"]

    def last_words(self) -> str:
        """The end of what it has written to standard error, as a sentence."""
        lines = self._last_words.decode(errors="replace").strip().splitlines()
        telling = [line for line in lines if "error" in line.lower()] or lines
        return f" It wrote {telling[-1].strip()[:200]!r}." if lines else ""

    def _receive(self, seconds: float) -> bytearray:
        reply, place, since = bytearray(), 0, time.monotonic()
        while not reply.endswith(b"\n"):
            for key, _ in self._selector.select(_TICK):
                data = b""
                with suppress(OSError):
                    data = os.read(key.fd, 1 << 20)
                if key.fileobj is not self._channel:
                    self._last_words = (self._last_words + data)[-_LAST_WORDS:]
                    if not data:
                        self._selector.unregister(key.fd)
                elif data and len(reply) < _LARGEST_REPLY:
                    reply += data
                else:
                    raise self._crashed()
            if (now := time.monotonic()) - self._looked >= _TICK:
                self._looked = now
                self._watch()
                if place != (place := self._place()):
                    since = now
                if not reply.endswith(b"\n"):
                    self._check(is_late=now - since > seconds)
        return reply

    def _check(self, is_late: bool) -> None:
        if self._process.poll() is not None:
            raise self._crashed()
        if is_late:
            what = f"timed out after {self._reading.time_limit:g} s"
            raise self._stopped(what, "If it is only slow, raise --time-limit.")

    def _watch(self) -> None:
        if self._progress:
            self._progress(self._answers + self._place())
        if time.monotonic() - self._counted > _CENSUS:
            with suppress(psutil.Error):
                self._family[1:] = self._family[0].children(recursive=True)
            self._counted = time.monotonic()
        used = 0
        for process in self._family:
            with suppress(psutil.Error):
                used += process.memory_info().rss
        if used > self._reading.memory_limit << 20:
            what = f"used more than {self._reading.memory_limit:,} MB of memory"
            raise self._stopped(what, "If it needs that much, raise --memory-limit.")

    def _place(self) -> int:
        return int.from_bytes(self._clock[:], sys.byteorder)

    def _crashed(self) -> StoppedError:
        what = "stopped answering"
        with suppress(subprocess.TimeoutExpired):
            code = self._process.wait(1)
            what = (
                f"exited with code {code}" if code >= 0 else f"crashed ({signal.strsignal(-code)})"
            )
        return self._stopped(what, "Correct that.")

    def _stopped(self, what: str, advice: str) -> StoppedError:
        return StoppedError(what, advice + self.last_words(), self._place())
