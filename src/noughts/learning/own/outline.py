"""What a user's class takes and says of itself, which a worker can find out for us."""

import inspect
from pathlib import Path
from typing import Any, NamedTuple

from noughts.learning.own.source import load_class
from noughts.support.digests import file_digest
from noughts.support.errors import InputError
from noughts.worker.loader import GUARD_IT
from noughts.worker.process import Limits, StoppedError, Worker
from noughts.worker.reads import Read, recording, state_of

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
    paths: list[str]  # the settings whose default is one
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
        paths=[p.name for p in named if isinstance(p.default, Path)],
        takes_any=any(p.kind is p.VAR_KEYWORD for p in parameters),
        explanation=summary or f"It learns as the class {kind.__name__} does.",
        rating_meaning=str(
            getattr(kind, "rating_meaning", "A move with a higher rating is one that it prefers.")
        ),
    )


def outline_from_child(path: Path, name: str) -> Outline:
    """The outline of a class in a file, with none of the file's code run in this process."""
    key = path.resolve(), name, file_digest(path), Path.cwd()
    outline, read = _known.get(key, (None, []))
    if outline is None or any(state_of(kind, at) != state for kind, at, state in read if state):
        with recording() as read, Worker.spawned(Limits(_SECONDS_TO_IMPORT)) as worker:
            try:
                outline = worker.call(_outline_in_file, path.resolve(), name)
            except StoppedError as stop:
                raise InputError(f"importing {path.name} {stop.what}. {GUARD_IT}.") from None
        _known[key] = outline, read
    return outline


_known: dict[object, tuple[Outline, list[Read]]] = {}  # a sweep asks once for each cell


def _outline_in_file(path: Path, name: str) -> Outline:
    return outline_of(load_class(path, name).kind)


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


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)
