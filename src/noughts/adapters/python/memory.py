"""All that a user's code can remember from one call to the next, and whether a call changed it.

That is every object that the code can reach. Python's own library and a few others are trusted to
keep nothing of a game. Whatever else we can't see into is taken to change at every call.
"""

import gc
import logging
import os
import random
import sys
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from noughts.worker.failures import is_library

_TRUSTED = {
    *sys.stdlib_module_names,
    *"numpy scipy pandas sklearn torch onnxruntime gymnasium stable_baselines3".split(),
    *"noughts pyspiel open_spiel pytest _pytest".split(),
}
# These work in threads, processes or compiled code, which we can neither watch nor fork.
_OUT_OF_SIGHT = set(
    "jax jaxlib tensorflow keras ctypes cffi concurrent multiprocessing subprocess socket "
    "sqlite3".split()
)
_ATOMS = {int, float, complex, bool, str, bytes, range, slice, type(None), type(...), CodeType}
# A generator's draws are followed or noticed elsewhere, and a log is only printed.
_IRRELEVANT = (random.Random, np.random.Generator, np.random.RandomState, logging.Logger)
_CONSTANT = set(
    "Pattern Decimal GenericAlias UnionType _abc_data _tuplegetter _lru_list_elem itemgetter "
    "attrgetter getset_descriptor member_descriptor method_descriptor wrapper_descriptor "
    "classmethod_descriptor ufunc _ArrayFunctionDispatcher generic dtype device Game Policy "
    "InferenceSession".split()
)
_SIZED = (list, dict, set, deque)
# The garbage collector lists all that these hold.
_TRANSPARENT = {
    *(object, tuple, frozenset, *_SIZED, OrderedDict, defaultdict, SimpleNamespace, CellType),
    *(MethodType, MappingProxyType, partial, property, staticmethod, classmethod),
    *(type(cache(id)), int, float, str),
}
_ANY_NAME = {"globals", "vars", "eval", "exec", "__globals__"}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_OFTEN = 20_000  # items that are compared after each call
_LARGE = 2_000  # items of one table, past which it is compared the less often the larger it is
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Checked(ABC):
    """Something in the place of a function, which says for itself whether it has changed."""

    function: Any

    @abstractmethod
    def has_changed(self) -> bool: ...


class Memory:
    def __init__(self, roots: Iterable[Any], checks_caches: bool = True) -> None:
        self.is_opaque = False
        self._checked: list[Checked] = []
        self.out_of_sight: set[str] = set()
        self.namespaces: list[dict[Any, Any]] = []
        self._holders: list[Any] = []
        self._buffers: list[Any] = []
        self._spaces: set[int] = set()
        self.seen: dict[int, Any] = {}
        level = list(roots)
        while level:
            new = {id(one): one for one in level if type(one) not in _ATOMS}
            new = {key: one for key, one in new.items() if key not in self.seen}
            self.seen |= new
            level = [inner for one in new.values() for inner in self._visit(one)]
        self._near, self._far = map(_Snapshot, _split(self._holders), _split(self._buffers))
        self._modules, self._calls = set(sys.modules), 0
        self._checked = self._checked if checks_caches else []

    def has_changed(self, in_full: bool = True) -> bool:
        if self.is_opaque or self._near.differs(strictly=True):
            return True
        if self._checked and any(one.has_changed() for one in self._checked):
            return True
        self._calls += 1
        # At uneven intervals, or changes that cancel out could keep in step with them.
        is_due = in_full or self._calls * _GOLDEN_RATIO % 1 * self._far.size < _LARGE
        return (is_due and self._far.differs(strictly=False)) or (in_full and self._has_imported())

    def _has_imported(self) -> bool:
        new = sys.modules.keys() - self._modules if len(sys.modules) != len(self._modules) else ()
        return any(_root(name) not in _TRUSTED and not name.startswith("_") for name in new)

    def _visit(self, one: Any) -> Iterable[Any]:
        """Take note of an object, and give those that it leads to."""
        kind: Any = type(one)
        if kind is tuple:
            return one  # type: ignore[no-any-return]
        if kind is FunctionType:
            return self._function(one)
        if kind is BuiltinFunctionType:  # such as the `append` of a list
            return [one.__self__]
        if Checked in kind.__mro__:
            self._checked.append(one)
            return [one.function]
        if issubclass(kind, ModuleType):
            return self._module(one)
        if issubclass(kind, type):
            is_theirs = self._is_theirs(one.__module__)
            return self._hold(one) if is_theirs and _is_python_class(one) else ()
        if issubclass(kind, _IRRELEVANT) or _is_constant(kind):
            return ()
        if issubclass(kind, threading.Thread):
            self.out_of_sight.add("threading")
        if not _is_transparent(kind) and (contents := _as_array(one)) is not None:
            self._buffers.append(contents)
            return contents.ravel().tolist() if contents.dtype.hasobject else ()
        self.is_opaque |= not _is_transparent(kind)
        with suppress(AttributeError):
            object.__getattribute__(one, "__dict__")  # Python makes that only once it is asked for
        if issubclass(kind, dict) and "__module__" not in dict.keys(one):  # but for a class's
            self.namespaces.append(one)
        return [kind, *self._hold(one)] if _root(kind.__module__) != "numba" else ()

    def _hold(self, one: Any) -> list[Any]:
        self._holders.append(one)
        return gc.get_referents(one)

    def _is_theirs(self, name: Any) -> bool:
        """Whether a module is the user's own. An installed one may hide what it keeps."""
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        is_built_in = file is None and _root(name) in _TRUSTED
        if not is_built_in and not (file and is_library(file)):
            return True
        self.is_opaque |= _root(name) not in _TRUSTED
        self.out_of_sight |= {_root(name)} & _OUT_OF_SIGHT
        return False

    def _module(self, module: ModuleType) -> Iterable[Any]:
        space = vars(module)
        if not self._is_theirs(space.get("__name__")):
            return [vars(os.environ)["_data"]] if module is os else ()
        self._watch_names(space)
        return [value for name, value in space.items() if not name.startswith("__")]

    def _function(self, function: FunctionType) -> Iterator[Any]:
        space, file = function.__globals__, function.__code__.co_filename
        if space.get("__package__") == __package__:  # one of our stand-ins
            return
        yield from (vars(function), function.__closure__, function.__defaults__)
        yield function.__kwdefaults__
        if is_library(file) and not self._is_theirs(space.get("__name__")):
            return
        # A notebook's globals hold much else, so only those that the function names are followed.
        names = set(_names_in(function.__code__))
        self._holders.append(function)
        self._watch_names(space)
        wanted = [name for name in space if name[:2] != "__"] if names & _ANY_NAME else names
        yield from (space[name] for name in wanted if name in space)
        imported = (sys.modules.get(name) for name in names)
        yield from (module for module in imported if module and _is_users(module))

    def _watch_names(self, space: dict[str, Any]) -> None:
        if id(space) not in self._spaces:
            self._spaces.add(id(space))
            self._holders.append(space)
            self.namespaces.append(space)


class _Snapshot:
    def __init__(self, holders: list[Any], buffers: list[Any]) -> None:
        self._holders, self._buffers = holders, buffers
        self._sized = [one for one in holders if type(one) in _SIZED]
        self._maps = [one for one in holders if type(one) in (dict, OrderedDict, defaultdict)]
        self._items, self._values = self._read()
        self.size = len(self._items) + sum(buffer.nbytes for buffer in buffers) // 64

    def _read(self) -> tuple[list[Any], list[Any]]:
        items = gc.get_referents(*self._holders)
        items += chain.from_iterable(self._maps)  # the collector leaves out keys that are text
        return items, [*map(len, self._sized), *(buffer.tobytes() for buffer in self._buffers)]

    def differs(self, strictly: bool) -> bool:
        if not self._holders and not self._buffers:
            return False
        items, values = self._read()
        if values != self._values or len(items) != len(self._items):
            return True
        if strictly:
            return not all(map(is_, items, self._items))
        try:  # ten times as quick, but it takes an equal item for the same one
            return items != self._items
        except Exception:  # an array has no truth value
            return True


def _split(things: list[Any]) -> tuple[list[Any], list[Any]]:
    """As many as can be compared often, from those nearest to the code, and the rest."""
    near: list[Any] = []
    far: list[Any] = []
    room = _OFTEN
    for one in things:
        size = 1 + sys.getsizeof(one) // 32 + (one.nbytes // 256 if type(one) is np.ndarray else 0)
        is_near = size <= min(room, _LARGE)
        room -= size if is_near else 0
        (near if is_near else far).append(one)
    return near, far


def _root(module: Any) -> str:
    return str(module).partition(".")[0]


def _is_users(module: ModuleType) -> bool:
    return not is_library(getattr(module, "__dict__", {}).get("__file__") or __file__)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _as_array(one: Any) -> Any:
    """A view of the numbers in an array or a tensor, or None for anything else."""
    torch = sys.modules.get("torch")
    if torch and issubclass(type(one), torch.Tensor):
        with suppress(TypeError, RuntimeError):  # on a GPU, or of a type that numpy lacks
            return one.detach().numpy()
    return np.asarray(one) if issubclass(type(one), np.ndarray) else None


def _is_python_class(kind: type) -> bool:
    is_compiled = isinstance(vars(kind).get("__new__"), BuiltinFunctionType)
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE and not is_compiled


@cache
def _is_transparent(kind: Any) -> bool:
    return all(base in _TRANSPARENT or _is_python_class(base) for base in kind.__mro__)


@cache
def _is_constant(kind: Any) -> bool:
    is_named = any(base.__name__ in _CONSTANT for base in kind.__mro__)
    is_compiled = _root(kind.__module__) in _TRUSTED and not _is_transparent(kind)
    return kind.__module__ == "typing" or (is_named and is_compiled)
