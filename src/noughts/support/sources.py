"""Fingerprints of values, files and code, from which every cache key is made."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

_SOURCES = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^\s*(?:from (noughts[\w.]*) import (\([^)]*\)|.*)|import (noughts\S*))", re.M
)


def digest(*values: object) -> str:
    """A short fingerprint of JSON-like values. The order of a mapping's keys doesn't count."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_digest(*modules: str) -> str:
    """A fingerprint of these modules and of all the project's code that they import."""
    return digest({module: _source_digest(module) for module in imported_by(*modules)})


def templates_digest(pattern: str) -> str:
    files = (_SOURCES / "noughts/reporting/templates").glob(pattern)
    return digest({file.name: file_digest(file) for file in files})


def imported_by(*modules: str) -> set[str]:
    """The modules themselves and whatever of the project they import, however indirectly."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found:
            found.add(module)
            waiting += _imports(module)
    return found


def _path(module: str) -> Path:
    stem = _SOURCES.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


@cache
def _source_digest(module: str) -> str:
    return file_digest(_path(module))


@cache
def _imports(module: str) -> list[str]:
    # Every job asks this of every kernel it loads, and a pattern is far quicker than a parser.
    names = []
    for package, members, plain in _IMPORT.findall(_path(module).read_text("utf-8")):
        names += [plain or package, *(f"{package}.{m}" for m in re.findall(r"\w+", members))]
    # The package's own __init__ only forwards the public API, which no job uses.
    return [name for name in names if name != "noughts" and _path(name).is_file()]
