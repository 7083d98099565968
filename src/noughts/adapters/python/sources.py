"""From a file or a command to the `Callee` for it, and what can be told about it beforehand."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from noughts.adapters.python import clues, signatures
from noughts.adapters.python.callee import Callee, Target
from noughts.adapters.python.forms import Game
from noughts.support.errors import InputError
from noughts.worker.failures import failure
from noughts.worker.loader import Script

# Randomness from these can't be watched, so code that names them is asked more often.
_UNWATCHED = {"secrets", "SystemRandom", "urandom", "default_rng", "uuid4", "time_ns", "time"}
# Code that names these may play from a table or from weights, which take any board in silence.
_LEARNED = {"load", "loads", "load_model", "read_csv", "read_pickle", "literal_eval"}
_LIBRARIES_OF_DATA = ("builtins", "collections", "numpy", "pandas", "pathlib", "noughts")


class Source(NamedTuple):
    """Code that a user has named."""

    name: str
    file: str = ""  # a Python file, or else a network
    member: str = ""
    command: tuple[str, ...] = ()
    data: str = ""  # a file's path, if the member is a reader to give it to


def is_player(found: Any) -> bool:
    """Whether this is something to call with boards, and not a table or an OpenSpiel policy."""
    if isinstance(found, Mapping) or hasattr(found, "action_probabilities"):
        return False
    library = type(found).__module__.partition(".")[0]
    return callable(found) or (
        library not in _LIBRARIES_OF_DATA and bool(signatures.choosers(found))
    )


def load(source: Source, game: Game, batch: bool) -> Any:
    """A `Callee`, or what the member is or the reader gave if that isn't a player."""
    if source.command:
        return _program(source, game)
    return _python(source, game, batch) if source.member else _network(source, game)


def _python(source: Source, game: Game, batch: bool) -> Any:
    data = str(Path(source.data).absolute())  # the script may change the working folder
    script = Script(Path(source.file))

    def find() -> Target:
        found, holder = script.member(source.member)
        if source.data:
            try:
                return Target(found(data))
            except BaseException as error:
                raise InputError(
                    f"the reader {source.file}:{source.member} {failure(error)} on {source.data}. "
                    "It gets the path as text, and must return a table or a function."
                ) from None
        if isinstance(holder, type) and inspect.isfunction(found):
            method = source.member.rpartition(".")[2]
            if not isinstance(inspect.getattr_static(holder, method), staticmethod):
                return Target(holder, method)
        return Target(found)

    target = find()
    if not is_player(target.found):
        return target.found
    callee = Callee(source.name, target, game, batch, find, "" if source.data else source.file)
    words = clues.mentions(script.tree)
    callee.about |= {
        "blanks": clues.blanks_in(script.tree),
        "lower_case": {"'x'", "'o'"} <= words and not {"'X'", "'O'"} <= words,
        "unwatched": bool(words & _UNWATCHED),
        "learned": bool(words & _LEARNED),
        "stopped_at": script.stopped_at,
    }
    return callee


def _program(source: Source, game: Game) -> Callee:
    from noughts.adapters.program import Program

    running: list[Program] = []

    def start() -> Target:
        while running:
            running.pop().close()
        running.append(Program(list(source.command)))
        return Target(running[0])

    callee = Callee(source.name, start(), game, renew=start)
    callee.about |= {"kind": "program", "unwatched": True}
    return callee


def _network(source: Source, game: Game) -> Callee:
    from noughts.adapters.onnx import Network

    network = Network(Path(source.file), game)
    callee = Callee(source.name, Target(network), game, batch=True)
    callee.about |= {"kind": "network", "shape": network.shape, "options": network.options}
    return callee
