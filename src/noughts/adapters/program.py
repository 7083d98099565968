"""A program in any language as a function: a board on a line in, its move on a line out."""

import os
import select
import shutil
import subprocess
from collections import deque
from contextlib import suppress

from noughts.support.errors import InputError
from noughts.worker import child
from noughts.worker.failures import AgentError

_LONGEST_LINE, _LONGEST_GAME = 4096, 32


class Program:
    """Started without a shell, and only by a worker, whose limits cover it.

    A program can't be forked. So each copy of the worker starts its own, and first puts to that the
    boards of the game so far.
    """

    def __init__(self, words: tuple[str, ...]) -> None:
        self._words, self._owner = words, 0
        self._boards = deque[str](maxlen=_LONGEST_GAME)
        if not shutil.which(words[0]):
            local = os.path.isfile(words[0]) and "/" not in words[0]  # noqa: PTH113
            advice = f"Write ./{words[0]}, or" if local else "Check its name and its rights, or"
            raise InputError(
                f"can't start {words[0]!r}. {advice} put its interpreter first, as in "
                "'cmd:node bot.js'."
            )

    def __call__(self, board: str) -> int | str:
        if self._owner != os.getpid():
            self._start()
            for earlier in self._boards:
                self._exchange(earlier)
        self._boards.append(board)
        return self._exchange(board)

    def _start(self) -> None:
        try:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._words, stdin=pipe, stdout=pipe, bufsize=0)
        except OSError as error:
            raise AgentError(f"didn't start ({error.strerror}), so name its interpreter,") from None
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        self._owner, self._waiting = os.getpid(), select.poll()
        self._waiting.register(self._output, select.POLLIN)
        child.programs[:] = [self._process]

    def _exchange(self, board: str) -> int | str:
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


def _unasked(text: bytes) -> AgentError:
    return AgentError(f"wrote more than its one line, {text[:60].decode(errors='replace')!r},")
