"""A job in a process of its own, for users' code and for jobs that need gigabytes."""

import fcntl
import gc
import os
import pickle
import resource
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from noughts.support.errors import InputError, os_problem

_REFUSED, _DONE = b"refused: ", b"done"


def call_in_process(function: Callable[..., Any], arguments: dict[str, Any], log: Path) -> None:
    """All that it prints goes to the log. It ends with this process, however that ends."""
    # -P keeps a user's own random.py out of our imports.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with (
        log.open("ab") as file,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=file, process_group=0) as child,
    ):
        assert child.stdin
        assert child.stdout
        pickle.dump((function, arguments), child.stdin)  # down a pipe to our own code, to no file
        child.stdin.flush()
        reply = child.stdout.read()
        status = child.wait()
    if reply.startswith(_REFUSED):
        raise InputError(reply.removeprefix(_REFUSED).decode(errors="replace"))
    if status == -signal.SIGKILL:
        raise InputError("the job was killed, perhaps for lack of memory. Try --cores 1.")
    if reply != _DONE:
        raise InputError(f"the job ended early, with status {status}. Its log may say why.")


def _serve() -> None:
    gc.set_threshold(200_000)  # as in the command itself
    function, arguments = pickle.load(sys.stdin.buffer)
    lifeline, reply = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # When the parent's end of the pipe closes, the system sends this group a SIGIO, which is fatal.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        return  # it had closed already
    try:
        print(function(**arguments) or "done")
        print(f"used {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000} MB", flush=True)
        os.write(reply, _DONE)
    except (InputError, OSError) as error:
        message = os_problem(error) if isinstance(error, OSError) else str(error)
        os.write(reply, _REFUSED + message.encode(errors="replace"))
    os._exit(0)  # not waiting for any threads that a user's code has left


if __name__ == "__main__":
    _serve()
