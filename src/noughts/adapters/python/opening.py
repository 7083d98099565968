"""From a file, a command or an object to the `Callee` for it, or to the data that it is."""

import inspect
import io
import pickle
import random
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, reduce
from importlib import import_module
from pathlib import Path
from types import CellType, CodeType, ModuleType
from typing import Any, NamedTuple

import psutil

from noughts.adapters import openspiel
from noughts.adapters.onnx import Network
from noughts.adapters.program import Program
from noughts.adapters.python import clues, generators, signatures, watch
from noughts.adapters.python.bytecode import mentions
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.draws import draws
from noughts.adapters.python.forms import Size
from noughts.adapters.python.reach import Reach
from noughts.adapters.python.target import About, Target
from noughts.games.own.openspiel import OpenSpielGame
from noughts.games.own.rules import Rules
from noughts.games.own.source import METHODS, Source
from noughts.support.errors import InputError, unknown
from noughts.worker import child, reads
from noughts.worker.failures import NoKeyboard, failure, is_library
from noughts.worker.loader import SourceFile

_LIBRARIES_OF_DATA = ("builtins", "collections", "numpy", "pandas", "pathlib", "noughts")
# Code that uses no other unknown library needs none of the threads that a fork leaves behind.
_SURVIVE_A_FORK = {
    *("", "builtins", "datetime", "os", "posix", "random", "sys", "time", "timeit", "uuid"),
    *("numpy", "pandas", "scipy", "sklearn"),
}
_scraps: list[Any] = []


class Call(NamedTuple):
    """What a user has said of how to call their code."""

    name: str
    size: Size
    batch: bool
    args: dict[str, Any]
    receives: str | None
    game: Source | None  # if it is the user's own


def is_code(found: Any) -> bool:
    """Return whether this is something to call with boards, and not a table."""
    if isinstance(found, Mapping) or openspiel.is_tabular(found):
        return False
    library = type(found).__module__.partition(".")[0]
    has_method = library not in _LIBRARIES_OF_DATA and bool(signatures.choosers(found))
    return callable(found) or openspiel.is_policy(found) or has_method


def prepare(is_network: bool, hash_seed: int) -> None:
    """Start a worker up, which doesn't count against the time of the code."""
    for name in ("onnx", "onnxruntime") if is_network else ():
        with suppress(ImportError):
            import_module(name)
    child.limit_files()
    sys.stdin = NoKeyboard()
    # A set of objects goes by their addresses, so leave each process other gaps to put them in.
    scraps = [bytes(size % 500) for size in range(8000 if hash_seed else 0)]
    _scraps[:] = random.Random(hash_seed).sample(scraps, len(scraps) // 2)


def describe(resident: Any) -> About | None:
    return resident.about if isinstance(resident, Callee) else None


def _examined(call: Call, found: Any, method: str | None, reach: Reach, place: str) -> Callee:
    if openspiel.is_policy(found) and not call.game:
        player = openspiel.Player(call.name, found, call.size)
        reach.add([found], ["action_probabilities"])
        about = About(
            "policy", place, roles={"board": "board"}, options=player.options, sees_history=True
        )
        return Callee(Target(call.name, player, None, {}), about, call.size, None)
    target = Target(call.name, found, method, call.args, call.game and Rules(call.game))
    reach.add([found, call.args], filter(None, [target.method]))
    about = About("function", place, batch=call.batch)
    if target.rules and isinstance(target.rules.game, OpenSpielGame):
        about.sees_history = True
    elif target.rules:  # its positions bring their own classes, and perhaps sets
        rules = Reach().add([target.rules.game], METHODS)
        reach.add(one for one in rules.classes() if not isinstance(target.rules.game, one))
        reach.set_place = reach.set_place or rules.set_place or rules.unknown
    return Callee(target, target.described(about, reach, call.size, call.receives), call.size, None)


def _watched(callee: Callee, reach: Reach) -> Callee:
    about, unsettled = callee.about, watch.unsettled_load(reach)
    about.unseen = about.unseen or reach.unknown or unsettled
    about.set_place, about.varies_by_process = reach.set_place, bool(reach.set_place or unsettled)
    return Callee(callee.target, about, callee.size, watch.Watch(reach))


def open_object(call: Call, found: Any) -> tuple[Callee, list[Any]]:
    """Examine code in our own process. Also return what holds its variables."""
    callee = _examined(call, found, None, reach := Reach(), "")
    callee.about.unseen = reach.unknown
    callee.about.can_fork = reach.unknown_libraries <= _SURVIVE_A_FORK
    return callee, [one for one, _ in reach.holders.values() if type(one) in (dict, CellType)]


def watch_object(call: Call, found: Any, spaces: list[Any]) -> Callee:
    """Take over, in a worker, code that was loaded before our generators were in place."""
    sys.stdin = NoKeyboard()
    watch.install()
    for space in spaces:
        generators.put_stand_ins_in(space)
    return _watched(_examined(call, found, None, reach := Reach(), ""), reach)


def packed(callee: Callee) -> bytes:
    """Return code in memory as it is now, for a process with another hash seed. For a worker."""
    import cloudpickle

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, one: Any) -> Any:
            if type(one) is type(cache(id)):  # which would be sent by its name
                return _cached, (one.__wrapped__, one.cache_parameters())
            return super().reducer_override(one)

    for name, module in list(sys.modules.items()):
        if (
            not is_library(getattr(module, "__file__", None) or __file__)
            and module.__name__ == name
        ):
            cloudpickle.register_pickle_by_value(module)
    try:
        found = callee.target.found.policy if callee.about.kind == "policy" else callee.target.found
        is_ours = not callee.rules or isinstance(callee.rules.game, OpenSpielGame)
        # The two go together, so that they share the classes of the positions.
        Packer(file := io.BytesIO()).dump(
            (found, None if is_ours else callee.rules and callee.rules.game)
        )
    except Exception as error:
        raise InputError(
            f"it can't be sent there ({error}). Name it as file.py:function."
        ) from None
    return file.getvalue()


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return lru_cache(**settings)(function)


def open_packed(call: Call, data: bytes, path: list[str]) -> Callee:
    sys.path += path
    found, game = pickle.loads(data)  # from our own parent, and never from a file
    call = call if game is None else call._replace(game=Source(type(game).__name__, None, game))
    return watch_object(call, found, open_object(call, found)[1])


def open_file(call: Call, file: Path, member: str, data: str) -> Any:
    """With the path of some `data`, the member is a reader, and the agent is what that returns."""
    path, script = str(Path(data).absolute()), SourceFile(file)  # the script may change folders
    watch.install()
    draws.is_loading = True
    if call.game and call.game.file != script.file:
        call.game.take_over()
    module = script.run_as_program()
    chosen = member or _kaggles_choice(script, module)
    found, method = reader, _ = _member(script, module, chosen)
    if data:
        try:
            found, method = reader(path), None
        except BaseException as error:
            raise InputError(
                f"the reader {file}:{member} {failure(error)} on {data}. "
                "It gets the path as text, and must return a table or a function."
            ) from None
    if not is_code(found):
        return found

    def top_level(space: dict[str, Any]) -> list[CodeType]:
        source = Path(str(space.get("__file__")))
        if source == script.file:
            return script.top_level()
        return SourceFile(source).top_level() if source.suffix == ".py" else []

    callee = _examined(call, found, method, reach := Reach(top_level), "" if data else str(file))
    reach.add_loading([reader])
    draws.is_loading = False
    about = callee.about
    about.blanks, about.notes = clues.blanks_in(script.tree), script.notes()
    about.notes += [] if member else [f"It plays by `{chosen}`, its last callable, as on Kaggle."]
    about.texts |= {word[1:-1] for word in clues.mentions(script.tree) if word[:1] == "'"}
    about.unseen = _left_unrun(script, reach, about)
    about.can_fork = not reach.unknown or psutil.Process().num_threads() == 1
    return _watched(callee, reach)


def open_program(call: Call, command: tuple[str, ...]) -> Callee:
    about = About("program", roles={"board": "board"}, unseen="is a program")
    about.varies_by_process = True
    reads.note_unseen(about.unseen)
    return Callee(Target(call.name, Program(command), None, {}), about, call.size, None)


def open_network(call: Call, file: Path, output: str | None) -> Callee:
    network = Network(file, call.size, output)
    about = About("network", str(file), roles={"boards": "board", "legal": "mask"}, batch=True)
    about.shape, about.options, about.unseen = network.shape, network.options, network.unknown
    return Callee(Target(call.name, network, None, {}), about, call.size, None)


def _kaggles_choice(script: SourceFile, module: ModuleType) -> str:
    last = [name for name, one in vars(module).items() if callable(one)][-1]
    if isinstance(getattr(module, last), type):
        raise InputError(
            f"Kaggle would play the class `{last}`, as it is the last thing in {script.path} that "
            "can be called. Move the agent below it."
        )
    return last


def _member(script: SourceFile, module: ModuleType, name: str) -> tuple[Any, str | None]:
    """Return what a name stands for: a function, an object, or a class and its method."""
    *outer, last = name.split(".")
    try:
        holder = reduce(getattr, outer, module)
        found = getattr(holder, last)
    except AttributeError:
        problem = unknown("function", name, clues.defined_in(script.tree) or ["none is defined"])
        raise InputError(f"{script.path}: {problem}") from None
    is_method = isinstance(holder, type) and inspect.isfunction(found)
    if is_method and not isinstance(inspect.getattr_static(holder, last), staticmethod):
        return holder, last
    return found, None


def _left_unrun(script: SourceFile, reach: Reach, about: About) -> str:
    """Return why the part of the file that wasn't run may matter, if it may."""
    if script.left_out:
        return f"may need a line that noughts can't run, {script.left_out[0]}"
    skipped = (one for code in script.skipped for one in mentions(code, "", False))
    assigned = {one.name for one in skipped if one.kind == "assignment"}
    unset = assigned & reach.words["global"] - {about.shared and about.shared.name}
    return (
        f"reads `{min(unset)}`, which its game sets after line {script.stopped_at}" if unset else ""
    )
