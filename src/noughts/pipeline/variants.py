"""Keys for results of a user's code, which shows what it reads only by running.

Each job leaves a list of its reads in its folder. A folder is used again for as long as all its
lists hold. Otherwise the key gets a new random part, so that nothing made from the old one fits it.
"""

import json
import secrets
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from typing import NamedTuple

from noughts.pipeline.keys import library_version
from noughts.pipeline.user_files import libraries_of, unseen_readers
from noughts.support.checksums import add_checksum, is_intact
from noughts.support.files import read_json, write_json
from noughts.support.locations import CACHE, RECIPE
from noughts.worker.reads import Read, state_of

CHOSEN = CACHE / ".noughts-variants"  # by the run under way, for its jobs on a cluster
SUFFIX = ".reads"
_PATHS = ("file", "exists", "listing")

chosen: dict[str, str] = {}
_state = cache(state_of)


class Watch(NamedTuple):
    """For a job that runs a user's code, whose reads join its key."""

    name: str  # for people
    is_declared: bool  # whether `depends_on` lists what it reads unseen


def follow_the_leader() -> None:
    chosen.update(json.loads(CHOSEN.read_bytes()) if CHOSEN.is_file() else {})


def variant(parent: Path, key: str) -> str:
    """The part to put before this key."""
    if key not in chosen:
        fitting = (folder for folder in sorted(parent.glob(f"*{key}")) if _holds(folder))
        names = (folder.name.removesuffix(key).rpartition("-")[2] for folder in fitting)
        chosen[key] = next(names, secrets.token_hex(4))
    return chosen[key]


def with_libraries(reads: list[Read], named: list[Path], is_declared: bool) -> list[Read]:
    """`is_declared` if the user has listed what it reads in other ways."""
    files = [*named, *(Path(name) for kind, name, _ in reads if kind == "file")]
    libraries = [Read("library", *pair) for pair in libraries_of(files).items()]
    unseen = [Read("unseen", f"uses {name}") for name in unseen_readers(files)]
    every = [*reads, *libraries, *unseen]
    return [read for read in every if read.kind != "unseen" or not is_declared]


def save(path: Path, reads: list[Read]) -> None:
    kept = [read for read in reads if read.kind != "wrote"]
    write_json(path, {"folder": str(Path.cwd()), "reads": kept})
    add_checksum(path)


def recorded(folder: Path) -> Iterator[Read]:
    """In a project that was moved or copied, the code may now read either file."""
    for file in sorted(folder.rglob(f"*{SUFFIX}")):
        record = read_json(file)
        for kind, name, state in record["reads"]:
            is_moved = kind in _PATHS and record["folder"] != str(Path.cwd())
            if is_moved and Path(name).is_relative_to(record["folder"]):
                yield Read(kind, str(Path.cwd() / Path(name).relative_to(record["folder"])), state)
                if not Path(name).exists():
                    continue
            yield Read(kind, name, state)


def _holds(folder: Path) -> bool:
    lists = list(folder.rglob(f"*{SUFFIX}"))
    has_results = any(file.stat().st_size for file in folder.rglob("*.sha256"))
    if not (folder / RECIPE).is_file() or (has_results and not lists):
        return False
    return all(map(is_intact, lists)) and all(map(_is_still_so, recorded(folder)))


def _is_still_so(read: Read) -> bool:
    kind, name, state = read
    try:
        return kind != "unseen" and state == (
            library_version(name) if kind == "library" else _state(kind, name)
        )
    except PackageNotFoundError:
        return False
