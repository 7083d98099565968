"""Seeing that a run has nothing to do, without starting Snakemake to plan it.

A run that succeeds notes when each file that its plan rests on last changed. If the same request
finds them all untouched, the plan would be empty. In any doubt the run is planned as usual.
"""

import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from noughts.pipeline.keyed import Keyed
from noughts.pipeline.provenance import commit
from noughts.pipeline.settings import Settings
from noughts.support.digests import digest
from noughts.support.files import CACHE, LATEST_RUN, change_times, write_text
from noughts.support.sources import PACKAGE, STARTED_NS, WORKFLOW_HOME
from noughts.worker.failures import is_library

_NOTE = Path(".snakemake/noughts-settled")


def request(settings: Settings, words: list[str]) -> str:
    return digest(
        settings.model_dump(mode="json"), words, Path.cwd(), sys.version, sys.path, commit()
    )


def is_settled(asked: str) -> bool:
    with suppress(OSError, ValueError):
        noted, stamps = json.loads(_NOTE.read_bytes())
        return bool(
            noted == asked and all(change_times(Path(at)) == then for at, then in stamps.items())
        )
    return False


def note_settled(asked: str, output: Path, made: list[Keyed]) -> None:
    """Not where a user's code ran, since what that reads is more than files."""
    code = [*_all_in([PACKAGE, WORKFLOW_HOME / "workflow"]), WORKFLOW_HOME / "Snakefile"]
    installed = [Path(folder) for folder in sys.path if is_library(folder)]
    given = {*installed, *(file for keyed in made for file in keyed.files)}
    stamps = {path: change_times(path) for path in [*filter(Path.is_file, code), *given]}
    is_edited = any(max(stamp, default=0) > STARTED_NS for stamp in stamps.values())
    if is_edited or any(keyed.watch for keyed in made):
        return
    shown = [path for part in ("*", "*/*", "repair/*/*") for path in output.glob(part)]
    shown = [path for path in shown if not path.is_relative_to(CACHE) and path.is_file()]
    cached = _all_in([CACHE / "in-use", *(keyed.folder for keyed in made)])
    stamps |= {path: change_times(path) for path in [*code, *shown, *cached, LATEST_RUN]}
    write_text(_NOTE, json.dumps([asked, {str(path): stamp for path, stamp in stamps.items()}]))


def _all_in(folders: Iterable[Path]) -> list[Path]:
    found = (path for folder in folders for path in (folder, *folder.rglob("*")))
    return [path for path in found if "__pycache__" not in path.parts]
