"""A program in any language as a function: a board on a line in, its move on a line out."""

import os
import select
import subprocess
from contextlib import suppress

import psutil

from noughts.support.errors import InputError
from noughts.worker.failures import AgentError

_LONGEST_LINE = 4096


class Program:
    """Started without a shell. Only a child process makes one, and that child's limits cover it."""

    def __init__(self, words: list[str]) -> None:
        try:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(words, stdin=pipe, stdout=pipe, bufsize=0)
        except (OSError, ValueError) as error:
            local = os.path.isfile(words[0]) and "/" not in words[0]  # noqa: PTH113
            advice = f"Write ./{words[0]}, or" if local else "Check its name and its rights, or"
            raise InputError(
                f"can't start {words[0]!r}: {getattr(error, 'strerror', error)}. {advice} put "
                "its interpreter first, as in 'cmd:node bot.js'."
            ) from None
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        self._waiting = select.poll()
        self._waiting.register(self._output, select.POLLIN)

    def __call__(self, board: str) -> int | str:
        # A spare line would put every later answer against the wrong board.
        text = os.read(self._output, _LONGEST_LINE) if self._waiting.poll(0) else b""
        if text.strip():
            raise _unasked(text)
        with suppress(BrokenPipeError):
            os.write(self._input, f"{board}\n".encode())
        text = b""
        while b"\n" not in text:
            more = os.read(self._output, _LONGEST_LINE)
            if not more:
                raise AgentError(f"ended with code {self._process.wait()} before it answered")
            text += more
            if len(text) > _LONGEST_LINE:
                raise AgentError(f"wrote more than {_LONGEST_LINE:,} bytes for one board")
        line, _, rest = text.partition(b"\n")
        if rest.strip():
            raise _unasked(text)
        return int(line) if line.isdigit() and len(line) < 9 else line.decode(errors="replace")

    def close(self) -> None:
        with suppress(psutil.Error):
            for process in psutil.Process(self._process.pid).children(recursive=True):
                process.kill()
        with self._process:
            self._process.kill()


def _unasked(text: bytes) -> AgentError:
    return AgentError(f"wrote more than its one line, {text[:60].decode(errors='replace')!r},")
