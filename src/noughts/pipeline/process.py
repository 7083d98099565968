"""A job in a worker of its own, for users' code and for jobs that need gigabytes."""

import gc
import resource
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from noughts.support.errors import InputError
from noughts.worker.process import Limits, StoppedError, Worker


def call_in_process(function: Callable[..., Any], arguments: dict[str, Any], log: Path) -> None:
    """All that it prints goes to the log."""
    with log.open("ab") as file, Worker.spawned(Limits(), file) as worker:
        try:
            worker.call(gc.set_threshold, 200_000)  # as in the command itself
            worker.call(_run, function, arguments)
        except StoppedError as stop:
            if stop.code == -signal.SIGKILL:
                message = "the job was killed, perhaps for lack of memory. Try --cores 1."
            else:
                message = f"the job ended early, with status {stop.code}. Its log may say why."
            raise InputError(message) from None


def _run(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    try:
        print(function(**arguments) or "done")
    finally:
        print(f"used {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000} MB", flush=True)
