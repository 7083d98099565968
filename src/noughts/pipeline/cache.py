"""Seals, which say what can be trusted, and the lock. docs/reference/cache.md explains both.

A job that has finished leaves a seal: an empty file named after the fingerprint of what it
wrote. Output that is truncated, edited, swapped or checked out from git matches no seal.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from noughts.support.digests import digest, file_digest
from noughts.support.errors import InputError
from noughts.support.locations import CACHE

_SEALS = CACHE / "seals"


def file_seal(path: Path) -> Path:
    """The seal of a cached file, whose path already says how it was made."""
    return _SEALS / digest(_contents([path]))


def job_seal(key: str, inputs: Sequence[Path], outputs: Sequence[Path]) -> Path:
    """The seal of a job's published files, whose paths say nothing of the kind."""
    read = [path for path in inputs if not path.is_relative_to(CACHE)]
    return _SEALS / digest(key, inputs, _contents([*read, *outputs]))


def stamp(seal: Path) -> None:
    seal.parent.mkdir(parents=True, exist_ok=True)
    seal.touch()


def sweep(folder: Path) -> None:
    """Remove the files that no job vouches for, so that they are rebuilt."""
    for path in folder.glob("*"):
        if path.is_file() and not file_seal(path).exists():
            path.unlink(missing_ok=True)


def newer_than(files: Iterable[Path]) -> Path:
    """A file that Snakemake will see as newer than these, even if they come from the future."""
    marker = CACHE / "outdated"
    marker.touch()
    now = marker.stat().st_mtime
    for path in files:
        if path.exists() and path.stat().st_mtime >= now:
            os.utime(path, (now - 2, now - 2))
    return marker


def lock() -> BaseFileLock:
    """Claim this folder. The system drops the claim when the process ends, however it ends."""
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        claim = FileLock(CACHE / "lock", timeout=0)
        claim.acquire()
    except Timeout:
        raise InputError(
            "another run is already working in this folder. Wait for it to finish, or stop it."
        ) from None
    except OSError as error:
        raise InputError(f"can't write to {CACHE}: {error.strerror}. Try another folder.") from None
    return claim


def _contents(paths: Iterable[Path]) -> dict[str, str | None]:
    return {os.fspath(path): file_digest(path) if path.is_file() else None for path in paths}
