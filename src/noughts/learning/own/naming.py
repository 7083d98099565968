"""Which class plays a checkpoint that holds only its state: never one that the file alone names."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from noughts.core.game import Game
from noughts.fields import checked
from noughts.games.catalog import GameSettings, game_of
from noughts.learning.catalog import is_own, make_learner
from noughts.learning.checkpoint import checkpoint_header, has_graph, stored_name
from noughts.learning.method import Method
from noughts.learning.own.learner import with_texts_as
from noughts.support.errors import InputError
from noughts.support.files import CONFIG, typed_path
from noughts.support.yaml_files import Quoted, read_config


def needs_code(checkpoint: Path) -> bool:
    header = checkpoint_header(checkpoint)
    return is_own(header["learner"]["method"]) and not has_graph(header)


def named_learner(checkpoint: Path, given: str | None, is_declared: bool) -> Method | None:
    """The class that is `given`, or else the config's, with the checkpoint's settings."""
    if (given and not is_own(given)) or ((given or is_declared) and not needs_code(checkpoint)):
        raise InputError(
            "--learner file.py:Class and --deterministic are for a checkpoint of your own learner "
            "on a board too large to list."
        )
    settings = checkpoint_header(checkpoint)["learner"]
    configured = _in_config(settings["method"]) if needs_code(checkpoint) and not given else []
    if not (given or configured):
        return None
    # The file can't vouch for itself.
    vouched = is_declared or bool(configured and all(map(_is_vouched_for, configured)))
    ours = {"deterministic_rate": vouched, "depends_on": None, "until_proved": False}
    method = given or settings["method"]
    return make_learner(with_texts_as(Quoted, settings) | ours | {"method": method})


def configured_game(checkpoint: Path) -> Game | None:
    """Return the config's own game, if that is the one that a checkpoint names."""
    header = checkpoint_header(checkpoint)
    given = "rules" in header["board"] and CONFIG.is_file() and read_config(CONFIG).get("board")
    settings = given and checked("board", GameSettings, given)
    return game_of(settings) if settings and settings.name == stored_name(header) else None


def _is_vouched_for(learner: dict[str, Any]) -> bool:
    return bool(checked("deterministic_rate", bool, learner.get("deterministic_rate", False)))


def _in_config(recorded: str) -> list[dict[str, Any]]:
    """The config's learners of that class."""
    learners, found = read_config(CONFIG).get("learners") if CONFIG.is_file() else None, []
    for learner in learners.values() if isinstance(learners, dict) else ():
        with suppress(TypeError, KeyError):
            file, _, name = str(learner["method"]).rpartition(":")
            if f"{typed_path(file.strip()).as_posix()}:{name.strip()}" == recorded:
                found.append(learner)
    return found
