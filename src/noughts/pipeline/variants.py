"""Keys for results of a user's code, which shows what it reads only by running.

Each job leaves a list of its reads in its folder. A folder is used again for as long as all its
lists hold. Otherwise the key gets a new random part, so that nothing made from the old one fits it.
"""

import json
import secrets
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from noughts.pipeline.keys import library_state, python_state, remember_digests
from noughts.support.checksums import add_checksum, is_intact
from noughts.support.files import CACHE, RECIPE, read_json, write_json
from noughts.worker.reads import Read, state_of

CHOSEN = CACHE / ".noughts-variants"  # by the run under way, for its jobs on a cluster
SUFFIX = ".reads"
_PATHS = ("file", "exists", "listing", "times")

chosen: dict[str, str] = {}


class Watch(NamedTuple):
    """For a job that runs a user's code, whose reads join its key."""

    name: str  # for people
    is_declared: bool  # whether `depends_on` was given, to list what it reads unseen
    entry: str = (
        ""  # the start of its settings, as in `file: "bot.py:move"`, unless it is a program
    )


def follow_the_leader() -> None:
    chosen.update(json.loads(CHOSEN.read_bytes()) if CHOSEN.is_file() else {})


def variant(parent: Path, key: str) -> str:
    """The part to put before this key."""
    if key not in chosen:
        fitting = (folder for folder in sorted(parent.glob(f"*{key}")) if _holds(folder))
        names = (folder.name.removesuffix(key).rpartition("-")[2] for folder in fitting)
        chosen[key] = next(names, secrets.token_hex(4))
    return chosen[key]


def save(path: Path, reads: list[Read], is_declared: bool, started_ns: int) -> None:
    """Keep the reads of a job, with the state of its libraries and of Python."""
    kept = [Read("python", "", python_state())]
    for kind, name, state in reads:
        if kind == "library":  # named so that an environment can be moved
            inside = name.removeprefix(f"{sys.prefix}/")
            kept.append(Read(kind, inside, library_state(name, started_ns)))
        elif kind != "wrote" and not (kind == "unseen" and is_declared):
            kept.append(Read(kind, name, state))
    write_json(path, {"folder": str(Path.cwd()), "reads": kept})
    add_checksum(path)
    remember_digests()


def recorded(folder: Path) -> Iterator[Read]:
    """In a project that was moved or copied, the code may now read either file."""
    for file in sorted(folder.rglob(f"*{SUFFIX}")):
        record = read_json(file)
        is_moved = record["folder"] != str(Path.cwd())
        for kind, name, state in record["reads"]:
            if is_moved and kind in _PATHS and Path(name).is_relative_to(record["folder"]):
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
    return read.kind != "unseen" and read.state == _state(read.kind, read.name)


@cache
def _state(kind: str, name: str) -> str:
    if kind == "library":
        return library_state(name)
    return python_state() if kind == "python" else state_of(kind, name)
