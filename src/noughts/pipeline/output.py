"""The output folder: what makes one safe to write to."""

import os
from pathlib import Path

from noughts.support.digests import digest
from noughts.support.errors import InputError
from noughts.support.locations import CACHE, RESULTS

MARKER = "<!-- Written by `noughts run`, which will write it again. -->"


def check_output(folder: Path) -> None:
    """Refuse a folder in which a run would fail, or would write over someone's own work."""
    if set("{}") & set(str(folder)):
        raise InputError(f"output: Snakemake reads braces in {folder} as wildcards. Rename it.")
    if folder.is_relative_to(CACHE):
        raise InputError(f"output: {folder} is inside the cache. Choose another folder.")
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"output: {nearest} is not a folder that can be written. Choose another.")
    readme = folder / "README.md"
    if folder != RESULTS and readme.is_file() and MARKER.encode() not in readme.read_bytes():
        raise InputError(f"output: a run would replace your {readme}. Choose another folder.")


def findings_file(folder: Path) -> Path:
    """Where a run leaves the headlines that the terminal ends with."""
    return CACHE / "findings" / f"{digest(folder)}.txt"
