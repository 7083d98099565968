"""A user's class as a learner: its settings, checked against its signature."""

import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr, ValidationError

from noughts.fields import explain
from noughts.game.board import Board
from noughts.game.size import is_enumerable
from noughts.learning.game import Game
from noughts.learning.method import Starter
from noughts.learning.own.model import OwnModel
from noughts.learning.own.outline import Outline, outline_from_child, outline_of
from noughts.learning.own.recorded import Recorded
from noughts.learning.own.source import Loaded, load_class
from noughts.learning.own.values import typed, with_texts_as
from noughts.support.errors import InputError, unknown
from noughts.support.files import typed_path
from noughts.support.yaml_files import Quoted


class OwnLearner(Recorded):
    _outline: Outline = PrivateAttr()
    _loaded: Loaded | None = PrivateAttr(None)  # if the caller has loaded the class already

    def starter(self, game: Game) -> Starter:
        loaded = self._loaded or load_class(*split_method(self.method))
        # A default stays the class's own object, such as a tuple, and not our copy of it.
        settings, defaults = self.model_dump(), self._outline.defaults
        given = {
            name: settings[name]
            for name in (*self._outline.settings, *(self.model_extra or ()))
            if name in settings and not (name in defaults and _same(settings[name], defaults[name]))
        }
        flags = self.starts != "usual", self.deterministic_rate
        return partial(OwnModel, loaded, with_texts_as(str, given), *flags, game)

    def check_board(self, board: Board) -> None:
        if self.until_proved and not (self.deterministic_rate or is_enumerable(board)):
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
