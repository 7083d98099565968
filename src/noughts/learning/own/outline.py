"""What a user's class takes and says of itself, which a child process can find out for us."""

import inspect
import json
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from noughts.learning.own.source import load_class
from noughts.support.digests import file_digest
from noughts.support.errors import InputError

_CALLS = {
    "__init__": ("game", "rng"),
    "train": ("start", "stop"),
    "rate": ("boards",),
    "state": (),
    "restore": ("state",),
}
_SECONDS_TO_IMPORT = 60


class Outline(NamedTuple):
    settings: list[str]
    required: list[str]
    defaults: dict[str, Any]  # those that a config could hold
    takes_any: bool
    explanation: str
    rating_meaning: str


def outline_of(kind: type) -> Outline:
    for method, arguments in _CALLS.items():
        _check_method(kind, method, arguments)
    parameters = list(inspect.signature(kind).parameters.values())
    named = [p for p in parameters[2:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    summary = " ".join((kind.__doc__ or "").strip().split("\n\n")[0].split())
    return Outline(
        settings=[p.name for p in named],
        required=[p.name for p in named if p.default is p.empty],
        defaults={p.name: p.default for p in named if _is_plain(p.default)},
        takes_any=any(p.kind is p.VAR_KEYWORD for p in parameters),
        explanation=summary or f"It learns as the class {kind.__name__} does.",
        rating_meaning=str(
            getattr(kind, "rating_meaning", "A move with a higher rating is one that it prefers.")
        ),
    )


def outline_from_child(path: Path, name: str) -> Outline:
    """The outline of a class in a file, with none of the file's code run in this process."""
    return _ask_child(path.resolve(), name, file_digest(path))


@lru_cache(maxsize=64)
def _ask_child(path: Path, name: str, version: str) -> Outline:
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "outline.json")
        command = [sys.executable, "-P", "-B", "-m", __name__, str(path), name, str(answer)]
        advice = 'Put what it does as a script under `if __name__ == "__main__":`.'
        try:
            subprocess.run(command, input=b"", capture_output=True, timeout=_SECONDS_TO_IMPORT)
        except subprocess.TimeoutExpired:
            late = f"importing {path.name} took over {_SECONDS_TO_IMPORT} s."
            raise InputError(f"{late} {advice}") from None
        if not answer.exists():
            raise InputError(f"importing {path.name} ended the process. {advice}")
        found = json.loads(answer.read_text("utf-8"))
    if isinstance(found, str):
        raise InputError(found)
    return Outline(*found)


def _check_method(kind: type, method: str, arguments: tuple[str, ...]) -> None:
    function = getattr(kind, method, None)
    try:
        if function in (None, object.__init__):
            raise TypeError
        inspect.signature(function).bind_partial("self", *arguments)
    except TypeError:
        wanted = f"{method}({', '.join(['self', *arguments])})"
        raise InputError(
            f"{kind.__name__} needs the method `{wanted}`. examples/sarsa.py shows all five."
        ) from None


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, int | float | str)


def _answer(path: Path, name: str) -> Outline | str:
    try:
        return outline_of(load_class(path, name))
    except InputError as error:
        return str(error)


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(json.dumps(_answer(Path(sys.argv[1]), sys.argv[2])), "utf-8")
