"""A user's class as a learner: its settings, checked against its signature."""

import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import PrivateAttr, ValidationError

from noughts.core.game import Game
from noughts.fields import explain
from noughts.games.lines.board import Board
from noughts.learning.environment import Environment
from noughts.learning.method import Starter
from noughts.learning.own.model import OwnModel
from noughts.learning.own.recorded import Recorded
from noughts.learning.own.values import typed, with_texts_as
from noughts.support.digests import file_digest
from noughts.support.errors import InputError, unknown
from noughts.support.files import typed_path
from noughts.support.yaml_files import Quoted
from noughts.worker.loader import GUARD_IT, Loaded, load_class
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


class OwnLearner(Recorded):
    _outline: Outline = PrivateAttr()
    _loaded: Loaded | None = PrivateAttr(None)  # if the caller has loaded the class already

    def starter(self, env: Environment) -> Starter:
        loaded = self._loaded or load_class(*split_method(self.method))
        # A default stays the class's own object, such as a tuple, and not our copy of it.
        settings, defaults = self.model_dump(), self._outline.defaults
        given = {
            name: settings[name]
            for name in (*self._outline.settings, *(self.model_extra or ()))
            if name in settings and not (name in defaults and _same(settings[name], defaults[name]))
        }
        flags = self.starts != "usual", self.deterministic_rate
        return partial(OwnModel, loaded, with_texts_as(str, given), *flags, env)

    def check_game(self, game: Game) -> None:
        if self.starts != "usual" and not (game.has_graph or isinstance(game, Board)):
            raise game.refusal(f"`starts: {self.starts}`")
        if self.until_proved and not (self.deterministic_rate or game.has_graph):
            raise InputError(
                "until_proved needs a proof, which on a board this large needs your word that "
                "`rate` goes by the board and the state alone. Add `deterministic_rate: true`."
            )


def split_method(method: str) -> tuple[Path, str]:
    """The file and the class of `file.py:Class`."""
    file, _, name = (f"{method}:" if method.endswith(".py") else method).rpartition(":")
    path = typed_path(file.strip())
    if path.suffix != ".py":
        raise InputError(f"can't read the method {method[:80]!r}. Write it as file.py:Class.")
    if not path.is_file():
        raise InputError(f"there is no file {path}. A path counts from the folder that you run in.")
    return path, name.strip()


def from_file(method: str, settings: Mapping[str, Any]) -> OwnLearner:
    """None of the user's code runs in this process until a run starts."""
    path, name = split_method(method)
    return _checked(f"{path.as_posix()}:{name}", outline_from_child(path, name), settings)


def from_class(loaded: Loaded, settings: Mapping[str, Any]) -> OwnLearner:
    kind = loaded.kind
    outline = outline_of(kind)
    file = inspect.getfile(inspect.unwrap(kind.train))  # type: ignore[attr-defined]
    learner = _checked(f"{file}:{kind.__name__}", outline, settings)
    learner._loaded = loaded
    return learner


def _checked(method: str, outline: Outline, given: Mapping[str, Any]) -> OwnLearner:
    name = method.rpartition(":")[2]
    ours = [key for key in OwnLearner.model_fields if key != "symmetry"]
    if "method" in outline.settings:
        raise InputError(f"`method` names the class itself. Rename that setting of {name}.")
    settings = with_texts_as(Quoted, {key: _listed(one) for key, one in outline.defaults.items()})
    for key, value in given.items():
        if key not in (*OwnLearner.model_fields, *outline.settings) and not outline.takes_any:
            raise unknown("setting", str(key), [*outline.settings, *ours])
        default = "" if key in outline.paths else outline.defaults.get(key)
        settings[key] = value if key in ours else typed(key, value, default)
    for key in outline.required:
        if key not in settings:
            raise InputError(f"{name} needs the setting `{key}`. Give it a value or a default.")
    try:
        learner = OwnLearner.of(
            settings | {"method": method}, outline.explanation, outline.rating_meaning
        )
    except ValidationError as error:
        raise explain(error) from None
    if learner.symmetry and "symmetry" not in outline.settings:
        raise InputError(f"{name} has no setting `symmetry`. Add one, and use `game.symmetries`.")
    for file in learner.sources[1:]:
        if not file.is_file():
            raise InputError(f"depends_on: there is no file {file}. Check the path.")
    learner._outline = outline
    return learner


def _listed(value: object) -> object:
    return [_listed(item) for item in value] if isinstance(value, list | tuple) else value


def _same(value: object, default: object) -> bool:
    return repr(with_texts_as(str, value)) == repr(_listed(default))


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
