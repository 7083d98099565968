"""Leaving at once. That is safe at any moment: a result counts only when it has its checksum."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from noughts.support.errors import InputError, os_problem

STOPPED = "Stopped. The same command will carry on from here."
_SHOW_CURSOR = "\r\x1b[2K\x1b[?25h"  # in place of the progress bar


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Inside a Snakefile an exception would be shown with a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        _leave(f"error: {os_problem(error) if isinstance(error, OSError) else error}", 2)


def stop_on_signals(on_cluster: bool = False) -> None:
    """Snakemake would wait for running threads. On a cluster it must first cancel its jobs."""

    def stop(number: int, _: object) -> None:
        if on_cluster:
            _say(STOPPED)
            raise KeyboardInterrupt
        _leave(STOPPED, 128 + number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def _leave(message: str, status: int) -> NoReturn:
    _say(message)
    os._exit(status)


def _say(message: str) -> None:
    with suppress(OSError):  # not `print`: a signal may have come in the middle of one
        start = _SHOW_CURSOR if os.isatty(2) else ""
        os.write(2, f"{start}{message}\n".encode(sys.getfilesystemencoding(), "replace"))
