"""What a user's code reads, recorded in its worker as it happens, and whether that is still so."""

import json
import os
import re
import stat
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from noughts.support.digests import digest, file_digest
from noughts.worker.failures import is_library

_VARIABLE = "NOUGHTS_READS"  # names the log, for a worker and any workers that it starts
_SYSTEM = re.compile(r"/(proc|sys|dev(?!/shm/))/")
_STARTING = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec")
_CONNECTING = ("socket.connect", "socket.sendto", "sqlite3.connect")
_log: ContextVar[str] = ContextVar("log", default="")
WRITTEN: set[str] = set()  # by users' code, in any worker that this process has recorded
_noted: set[tuple[str, str]] = set()
_in_hook = threading.local()


class Read(NamedTuple):
    # file, exists, listing, variable, library, unseen or wrote. The log also has files that were
    # `made` afresh, and those that were only `looked` up, which count as read unless written too.
    kind: str
    name: str  # a path, a variable or a library; if unseen, words such as "is a program"
    state: str = ""  # as it was found


def state_of(kind: str, name: str) -> str:
    if kind == "variable":
        return digest(os.environ.get(name))  # which may be a secret
    try:
        mode = Path(name).stat().st_mode
        if kind == "listing":
            return digest(sorted({one.name for one in Path(name).iterdir()} - {"__pycache__"}))
        return file_digest(Path(name)) if kind != "exists" and stat.S_ISREG(mode) else "there"
    except (OSError, ValueError):
        return "missing"


@contextmanager
def recording() -> Iterator[list[Read]]:
    """When the block ends, the list holds what was read in the workers that it spawned."""
    found: list[Read] = []
    with tempfile.NamedTemporaryFile(prefix="noughts-reads-") as log:
        token = _log.set(log.name)
        try:
            yield found
        finally:
            _log.reset(token)
        found += _inputs([Read(*json.loads(line)) for line in log])
    WRITTEN.update(name for kind, name, _ in found if kind == "wrote")


def environment() -> dict[str, str]:
    return {_VARIABLE: _log.get()} if _log.get() else {}


def _inputs(events: list[Read]) -> list[Read]:
    """The first sight of each thing. A file that the code has made afresh is no input."""
    written = {name for kind, name, _ in events if kind in ("made", "wrote")}
    made, first = set[str](), dict[tuple[str, str], str]()
    for kind, name, state in events:
        if kind == "variable":  # as we have it, since a worker is given some of its own
            first[kind, name] = state_of(kind, name)
        elif kind == "made":
            made.add(name)
        elif name not in made and kind != "wrote" and not (kind == "looked" and name in written):
            first.setdefault(("file" if kind == "looked" else kind, name), state)
    inputs = [Read(kind, name, state) for (kind, name), state in first.items()]
    return inputs + [Read("wrote", name) for name in sorted(written)]


def start() -> None:
    """In a new worker, if its parent is `recording`."""
    if _VARIABLE in os.environ:
        _watch(os.environ[_VARIABLE])


def note_unseen(what: str) -> None:
    """The code reads in some way that can't be recorded."""
    sys.audit("noughts.unseen", what)


def _watch(log: str) -> None:
    def note(kind: str, name: Any) -> None:
        if getattr(_in_hook, "is_busy", False) or isinstance(name, int):
            return
        _in_hook.is_busy = True
        try:
            _note(log, kind, name)
        finally:
            _in_hook.is_busy = False

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            for kind in _uses_of_file(arguments[2]):
                note(kind, arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            note("listing", arguments[0] or ".")
        elif event in ("os.mkdir", "os.rename"):
            note("wrote", arguments[event == "os.rename"])
        elif event == "import" and arguments[1] and not is_library(arguments[1]):
            note("unseen", "loads compiled code")
        elif event == "noughts.unseen":
            note("unseen", arguments[0])
        elif event in _STARTING and _is_for_user(event, if_absent=False):
            note("unseen", "starts a program")
        elif event in _CONNECTING and _is_for_user(event):
            note("unseen", "uses a server or a database")
        elif event == "ctypes.dlopen" and _is_straight_from_user():
            note("unseen", "loads compiled code")

    def looking(real: Callable[..., Any], path: Any, *more: Any, **options: Any) -> Any:
        """Libraries often look for a file, and then read it in compiled code."""
        note("exists", path)
        note("looked", path)
        return real(path, *more, **options)

    real_variable = type(os.environ).__getitem__

    def variable(self: Any, name: Any) -> Any:
        if _is_straight_from_user():
            note("variable", name)
        return real_variable(self, name)

    for function in (os.stat, os.lstat, os.access):
        setattr(os, function.__name__, partial(looking, function))
    type(os.environ).__getitem__ = variable  # type: ignore[method-assign]
    sys.meta_path.insert(0, _ImportWatcher(note))
    sys.addaudithook(audit)


class _ImportWatcher:
    """Finds nothing. It notes where a new file would change what an import finds."""

    def __init__(self, note: Callable[[str, Any], None]) -> None:
        self._note = note

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> None:
        for folder in path or sys.path:
            for end in (".py", ""):
                self._note("module", Path(folder, name.rpartition(".")[2] + end))


def _uses_of_file(flags: int) -> list[str]:
    if flags & (os.O_TRUNC | os.O_EXCL):
        return ["made"]
    return {os.O_WRONLY: ["wrote"], os.O_RDWR: ["file", "wrote"]}.get(flags & 3, ["file"])


def _note(log: str, kind: str, given: Any) -> None:
    name = os.fsdecode(given)
    if kind not in ("variable", "unseen"):
        name = str(Path(name).absolute())
        if is_library(name) or _SYSTEM.match(name) or "/__pycache__" in name:
            return
    if (kind, name) in _noted or not (kind == "unseen" or _is_for_user(kind)):
        return
    _noted.add((kind, name))
    kind = "exists" if kind == "module" else kind
    state = "" if kind in ("made", "wrote", "unseen") else state_of(kind, name)
    with suppress(FileNotFoundError):  # the recording is over
        file = os.open(log, os.O_WRONLY | os.O_APPEND)
        os.write(file, f"{json.dumps([kind, name, state])}\n".encode())
        os.close(file)


def _callers() -> Iterator[tuple[str, str, bool]]:
    """From the innermost: each frame's module, its function, and whether it is the user's."""
    for frame, _ in traceback.walk_stack(sys._getframe(1)):
        file = frame.f_code.co_filename
        is_users = not is_library(file) and not file.startswith("<")
        yield str(frame.f_globals.get("__name__")), frame.f_code.co_name, is_users


def _is_for_user(kind: str, if_absent: bool = True) -> bool:
    """Not what a library does as it is imported, nor the folders that an import looks through.

    A thread with no code of the user's on its stack may still work for that: see `if_absent`.
    """
    for module, function, is_users in _callers():
        if is_users:
            return True
        if function == "<module>" or (kind == "listing" and "importlib" in module):
            return False
    return if_absent


def _is_straight_from_user() -> bool:
    """Through Python's own library at most. Other libraries do these things for themselves."""
    for module, function, is_users in _callers():
        is_between = module.partition(".")[0] in sys.stdlib_module_names or module == __name__
        if is_users or function == "<module>" or not is_between:
            return is_users
    return False
