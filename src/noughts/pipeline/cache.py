"""Looking after the cache: the lock, damaged files, and the note of what is in use."""

import fcntl
import os
from collections.abc import Callable, Iterable
from errno import EACCES, EAGAIN
from pathlib import Path

from noughts.support.checksums import is_intact
from noughts.support.digests import digest
from noughts.support.errors import InputError
from noughts.support.files import write_text
from noughts.support.locations import CACHE, LATEST_RUN

_IN_USE = CACHE / "in-use"  # for each output, the folders of its last run


def lock() -> None:
    """Claim this folder. The system drops the claim when the process ends, however it ends."""
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        claim = os.open(CACHE / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise InputError(f"can't write to {CACHE}: {error.strerror}. Try another folder.") from None
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some clusters' filesystems have no locks, and we do without
        if error.errno in (EAGAIN, EACCES):
            raise InputError(
                "another run is already working in this folder. Wait for it to finish, or stop it."
            ) from None


def remove_damaged(folder: Path, is_output: Callable[[str], bool]) -> None:
    """Remove what is unfinished, edited or swapped, so that Snakemake makes it again."""
    for path in list(folder.rglob("*")):
        if path.suffix in (".sha256", ".log") or not path.is_file() or is_intact(path):
            continue
        if path.suffix == ".partial" or is_output(str(path)):
            path.unlink()


def note_in_use(output: Path, folders: Iterable[Path]) -> None:
    cached = sorted({folder for folder in folders if folder.is_relative_to(CACHE)})
    update(_IN_USE / digest(output), "".join(f"{folder}\n" for folder in cached))


def unused_folders() -> list[Path]:
    """Those that neither the last run into any output nor `checkpoint:N` stands on."""
    used = {Path(line) for note in _IN_USE.glob("*") for line in note.read_text().splitlines()}
    if LATEST_RUN.is_file():
        used.add(CACHE / "train" / LATEST_RUN.read_text())
    return sorted(set(CACHE.glob("*/*/")) - used)


def update(path: Path, text: str) -> None:
    """A run that has nothing to do leaves no trace."""
    if not path.is_file() or path.read_bytes() != text.encode():
        write_text(path, text)
