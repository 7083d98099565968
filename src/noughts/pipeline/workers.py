"""The workers in which jobs run: one for each heavy job, and one for all that report.

Importing pandas and matplotlib takes longer than most runs' work. It does that on another core,
while this process starts Snakemake and trains.
"""

import gc
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from noughts.support.errors import InputError
from noughts.worker.process import Limits, StoppedError, Worker

MODULES = tuple(f"noughts.pipeline.jobs.{name}" for name in ("tables", "figures", "summary"))

_running: list[tuple[ThreadPoolExecutor, Worker]] = []


@contextmanager
def started() -> Iterator[None]:
    with ThreadPoolExecutor(1) as queue, Worker.spawned(Limits()) as worker:
        queue.submit(worker.call, _import_all, sys.dont_write_bytecode)
        _running.append((queue, worker))
        try:
            yield
        finally:
            _running.clear()


def takes(module: str) -> bool:
    return bool(_running) and module in MODULES


def call(module: str, function: str, arguments: dict[str, Any]) -> None:
    queue, worker = _running[0]
    if failure := queue.submit(worker.call, _call, module, function, arguments).result():
        raise RuntimeError(failure)


def _import_all(dont_write_bytecode: bool) -> None:
    sys.dont_write_bytecode = dont_write_bytecode
    gc.set_threshold(200_000)  # as in the command itself
    for module in MODULES:
        import_module(module)


def _call(module: str, function: str, arguments: dict[str, Any]) -> str | None:
    """Returns the traceback of any fault of ours."""
    try:
        getattr(import_module(module), function)(**arguments)
    except (InputError, OSError):
        raise
    except Exception:
        return traceback.format_exc()
    return None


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
