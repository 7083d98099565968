"""Which class plays a checkpoint that holds only its state: never one that the file alone names."""

from contextlib import suppress
from pathlib import Path

from noughts.game.board import Board
from noughts.game.size import is_enumerable
from noughts.learning.catalog import is_own, make_learner
from noughts.learning.checkpoint import checkpoint_header
from noughts.learning.method import Method
from noughts.learning.own.values import with_texts_as
from noughts.support.errors import InputError
from noughts.support.files import typed_path
from noughts.support.locations import CONFIG
from noughts.support.yaml_files import Quoted, read_config


def needs_code(checkpoint: Path) -> bool:
    header = checkpoint_header(checkpoint)
    return is_own(header["learner"]["method"]) and not is_enumerable(Board(**header["board"]))


def named_learner(checkpoint: Path, given: str | None) -> Method | None:
    """The class that is `given`, or else the config's, with the checkpoint's settings."""
    if given and not (needs_code(checkpoint) and is_own(given)):
        raise InputError(
            "--learner takes file.py:Class, and is for a checkpoint of your own learner on a "
            "board too large to list."
        )
    settings = checkpoint_header(checkpoint)["learner"]
    method = given or (needs_code(checkpoint) and _in_config(settings["method"]))
    if not method:
        return None
    return make_learner(with_texts_as(Quoted, settings) | {"method": method, "depends_on": []})


def _in_config(recorded: str) -> str | None:
    learners = read_config(CONFIG).get("learners") if CONFIG.is_file() else None
    for learner in learners.values() if isinstance(learners, dict) else ():
        with suppress(TypeError, KeyError):
            file, _, name = str(learner["method"]).rpartition(":")
            if f"{typed_path(file.strip()).as_posix()}:{name.strip()}" == recorded:
                return recorded
    return None
