"""From a file, a command or an object to the `Callee` for it, or to the data that it is."""

import ast
import inspect
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from noughts.adapters import openspiel
from noughts.adapters.onnx import Network
from noughts.adapters.program import Program
from noughts.adapters.python import clues, held, signatures, watch
from noughts.adapters.python.callee import About, Callee, Target
from noughts.adapters.python.draws import draws
from noughts.adapters.python.forms import Size
from noughts.adapters.python.generators import UNSEEDED, Others
from noughts.adapters.python.memory import Memory
from noughts.support.errors import InputError, unknown
from noughts.worker import child, reads
from noughts.worker.failures import NoKeyboard, failure
from noughts.worker.loader import SourceFile

_LIBRARIES_OF_DATA = ("builtins", "collections", "numpy", "pandas", "pathlib", "noughts")
_TORCH_DRAWS = set("bernoulli multinomial normal rand randint randn randperm sample".split())


def is_code(found: Any) -> bool:
    """Whether this is something to call with boards, and not a table."""
    if isinstance(found, Mapping) or openspiel.is_tabular(found):
        return False
    library = type(found).__module__.partition(".")[0]
    has_method = library not in _LIBRARIES_OF_DATA and bool(signatures.choosers(found))
    return callable(found) or openspiel.is_policy(found) or has_method


def prepare(is_network: bool) -> None:
    """A worker's own start-up, which doesn't count against the time of the code."""
    with suppress(ImportError):
        import_module("onnxruntime" if is_network else "numpy.random")
    child.limit_files()
    sys.stdin = NoKeyboard()


def describe(resident: Any) -> About | None:
    return resident.about if isinstance(resident, Callee) else None


def open_object(name: str, found: Any, size: Size, batch: bool) -> Callee:
    """In our own process, from which a worker is then forked, if that is safe."""
    callee, torch = _callee(name, Target(found), size, batch), sys.modules.get("torch")
    hidden = Memory([found]).out_of_sight | (
        {"a GPU"} if torch and torch.cuda.is_initialized() else set()
    )
    callee.about.is_in_memory, callee.about.can_fork = True, not hidden
    callee.about.unseen = watch.out_of_sight(hidden)
    return callee


def start_watching(callee: Callee, generators: Others) -> Callee:
    """The generators were found before the fork, as looking would copy every page of memory."""
    sys.stdin = NoKeyboard()
    watch.install()
    _use_one_thread()
    callee.watch(generators)
    return callee


def open_file(name: str, file: Path, member: str, data: str, size: Size, batch: bool) -> Any:
    """With the path of some `data`, the member is a reader, and the agent is what that returns."""
    path, script = str(Path(data).absolute()), SourceFile(file)  # the script may change folders
    watch.install()
    draws.is_loading = True
    target = _member(script, member)
    if data:
        try:
            target = Target(target.found(path))
        except BaseException as error:
            raise InputError(
                f"the reader {file}:{member} {failure(error)} on {data}. "
                "It gets the path as text, and must return a table or a function."
            ) from None
    draws.is_loading = False
    if not is_code(target.found):
        return target.found
    callee = _callee(name, target, size, batch, "" if data else str(file))
    callee.about.words |= clues.mentions(script.tree)
    callee.about.blanks, callee.about.stopped_at = clues.blanks_in(script.tree), script.stopped_at
    if _has_drawn_with_torch() and not _is_torch_settled(script.tree):
        draws.notice(UNSEEDED)
    if script.skipped and (unset := _left_unset(script, callee)):
        draws.notice(f"reads `{min(unset)}`, which its game sets after line {script.stopped_at}")
    if len(psutil.Process().children()) > 1:  # the first is the worker's guard
        draws.notice("starts a program")
    if any(type(one).__module__ == "threading" for one in threading.enumerate()[1:]):
        draws.notice("starts threads")
    _use_one_thread()
    callee.watch(Others())
    return callee


def open_program(name: str, command: tuple[str, ...], size: Size) -> Callee:
    callee = Callee(name, Target(Program(command)), size, batch=False)
    callee.about.kind, callee.about.unseen = "program", "is a program"
    reads.note_unseen(callee.about.unseen)
    return callee


def open_network(name: str, file: Path, size: Size, output: str | None) -> Callee:
    network = Network(file, size, output)
    callee = Callee(name, Target(network), size, batch=True)
    about = callee.about
    about.kind, about.roles, about.is_told_its_mark = "network", ["board", "mask"], False
    about.shape, about.options, about.place = network.shape, network.options, str(file)
    about.unseen = "draws random numbers inside the network" if network.is_random else ""
    return callee


def _callee(name: str, target: Target, size: Size, batch: bool, place: str = "") -> Callee:
    if not openspiel.is_policy(target.found):
        return Callee(name, target, size, batch, place)
    player = openspiel.Player(name, target.found, size)
    callee = Callee(name, Target(player), size, False, place)
    callee.about.kind, callee.about.options = "policy", player.options
    return callee


def _member(script: SourceFile, name: str) -> Target:
    module, (*outer, last) = script.run_as_program(), name.split(".")
    try:
        holder = reduce(getattr, outer, module)
        found = getattr(holder, last)
    except AttributeError:
        problem = unknown("function", name, clues.defined_in(script.tree) or ["none is defined"])
        raise InputError(f"{script.path}: {problem}") from None
    is_method = isinstance(holder, type) and inspect.isfunction(found)
    if is_method and not isinstance(inspect.getattr_static(holder, last), staticmethod):
        return Target(holder, last)
    return Target(found)


def _has_drawn_with_torch() -> bool:
    if not (torch := sys.modules.get("torch")):
        return False
    untouched = torch.Generator().manual_seed(torch.initial_seed())
    return not torch.equal(untouched.get_state(), torch.get_rng_state())


def _is_torch_settled(tree: ast.Module) -> bool:
    """Whether its draws were seeded, or were only first weights that saved ones have replaced."""
    words = clues.mentions_while_loading(tree)
    loads_weights = "load_state_dict" in clues.mentions(tree) or "stable_baselines3" in sys.modules
    return "manual_seed" in words or (loads_weights and not words & _TORCH_DRAWS)


def _left_unset(script: SourceFile, callee: Callee) -> set[str]:
    """The globals that it reads, and that statements which weren't run would have set."""
    found, method = callee.target
    read = held.globals_read(getattr(found, method) if method else found)
    board = {callee.about.shared.name} if callee.about.shared else set()
    return read & clues.assigned_in(script.skipped) - board


def _use_one_thread() -> None:
    """A fork has none of PyTorch's threads, and would wait for them for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
