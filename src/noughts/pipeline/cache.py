"""Looking after the cache: the lock, damaged files, what is in use, and what may be removed."""

import atexit
import fcntl
import json
import os
import re
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from errno import EACCES, EAGAIN
from pathlib import Path

import psutil

from noughts.pipeline import variants
from noughts.pipeline.keyed import Keyed
from noughts.pipeline.keys import remember_digests
from noughts.pipeline.publishing import keep_copy
from noughts.pipeline.targets import OLDER, TARGETS
from noughts.support.checksums import checksum_file, is_finished, is_intact
from noughts.support.digests import digest
from noughts.support.errors import InputError
from noughts.support.files import CACHE, LATEST_RUN, RECIPE, read_json, update

PUBLISHED = CACHE / ".noughts-published"  # a flag, which lasts for one run
_IN_USE = CACHE / "in-use"  # for each output, the folders of its last run
_BUSY = "another run is already working in this folder. Wait for it to finish, or stop it."
_KEYED = re.compile(r".*-[0-9a-f]{12,}")
_PARTIAL = re.compile(r"\.[0-9a-f]{12}\.partial")
_LOG = re.compile(rf"(job|\d+(-\d+)?|({'|'.join(TARGETS)}|{OLDER}[0-9a-f]*|\+)+)\.log")


def lock() -> None:
    """Claim this folder. The system drops the claim when the process ends, however it ends."""
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        claim = os.open(CACHE / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise InputError(f"can't write to {CACHE}: {error.strerror}. Try another folder.") from None
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (EAGAIN, EACCES):
            raise InputError(_BUSY) from None
        _lock_by_name()


def _lock_by_name() -> None:
    """Some clusters' filesystems have no locks. Leave a claim there, and then look for others."""
    here = socket.gethostname()
    ours = CACHE / f"lock@{here}@{os.getpid()}"
    ours.touch()
    atexit.register(ours.absolute().unlink, missing_ok=True)
    for other in CACHE.glob("lock@*@*"):
        host, _, process = other.name.removeprefix("lock@").rpartition("@")
        if host == here and process.isdecimal() and not psutil.pid_exists(int(process)):
            other.unlink(missing_ok=True)
        elif other != ours:
            ours.unlink()
            raise InputError(f"{_BUSY} If process {process} on {host} is no run, delete {other}.")


def prepare(made: list[Keyed], is_output: Callable[[str], bool]) -> None:
    """Before a run that changes anything: claim the cache, and clear what must be made again."""
    lock()
    PUBLISHED.unlink(missing_ok=True)
    remember_digests()
    for keyed in made:
        if keyed.watch:
            keyed.make_folder()  # so that the next run chooses it again
        _clear_damaged(keyed.folder, is_output)
    if variants.chosen:
        update(variants.CHOSEN, json.dumps(variants.chosen))


def _clear_damaged(folder: Path, is_output: Callable[[str], bool]) -> None:
    """What is unfinished goes. What was edited, swapped or put there by someone is set aside."""
    for path in list(folder.rglob("*")):
        if path.suffix in (".sha256", ".log") or not path.is_file() or is_intact(path):
            continue
        if _is_unfinished(path):
            path.unlink()
        elif is_output(str(path)):
            keep_copy(path)
            path.unlink()


def _is_unfinished(path: Path) -> bool:
    is_claimed = checksum_file(path).is_file() and not is_finished(path)
    return is_claimed or bool(_PARTIAL.fullmatch(path.name))


def note_in_use(output: Path, folders: Iterable[Path]) -> None:
    cached = sorted({folder for folder in folders if folder.is_relative_to(CACHE)})
    update(_IN_USE / digest(output), "".join(f"{folder}\n" for folder in cached))


def our_folders() -> list[Path]:
    """Return our folders in the cache, which may be a link to a folder with other things too."""
    return [folder for folder in sorted(CACHE.glob("*/*/")) if _is_ours(folder)]


def _is_ours(folder: Path) -> bool:
    try:
        function = read_json(folder / RECIPE)["function"]
        return bool(function.startswith("noughts.") and _KEYED.fullmatch(folder.name))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def unused_folders() -> list[Path]:
    """Return the folders that neither the last run into any output nor `checkpoint:N` needs."""
    used = {Path(line) for note in _IN_USE.glob("*") for line in note.read_text().splitlines()}
    if LATEST_RUN.is_file():
        used.add(CACHE / "train" / LATEST_RUN.read_text())
    return [folder for folder in our_folders() if folder not in used]


def our_files(folder: Path) -> list[Path]:
    """Return the files in a folder that we wrote, and that nobody has edited since."""
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    results = [path for path in files if _is_unfinished(path) or is_intact(path)]
    logs = [path for path in files if _LOG.fullmatch(path.name)]
    checksums = [path for path in files if path.suffix == ".sha256" and _is_checksum(path)]
    return [*results, *logs, *checksums, folder / RECIPE]


def _is_checksum(path: Path) -> bool:
    text = path.read_text("utf-8", "replace")
    return not text or text.endswith(f"  {path.with_suffix('').as_posix()}\n")


def remove(folder: Path) -> None:
    """Remove our files from a folder. Anything else stays, with the folders that hold it."""
    for path in our_files(folder):
        path.unlink(missing_ok=True)
        for parent in path.relative_to(folder.parent).parents[:-1]:
            with suppress(OSError):
                (folder.parent / parent).rmdir()
