"""From the calls that a pickle asks for to plain data: dicts, lists, numbers, text and arrays."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from noughts.adapters.tables.limits import check_items
from noughts.adapters.tables.pickles.arrays import (
    dtype_of,
    from_bytes,
    from_objects,
    scalar,
    size_of,
)
from noughts.adapters.tables.pickles.calls import DICT, LIST, MODEL_LIBRARIES, Call, Name
from noughts.adapters.tables.pickles.frames import frame_of
from noughts.support.errors import InputError

_SIMPLE = frozenset([int, float, bool, type(None)])
_CHARACTERS_PER_ITEM = 16
_BESIDE_A_BOARD = re.compile(r"(?i)_*(\w*(player|turn|mover)|to_?(move|play)|action|move)")


class Contents:
    """Converts each object once, but counts it as often as it is referred to.

    That count is what the data would cost to print or to walk, which shared parts can make vast.
    """

    def __init__(self, most_items: int) -> None:
        self.items, self.most_items = 0, most_items
        self.done: dict[int, tuple[Any, int]] = {}

    def of(self, thing: Any) -> Any:
        kind = type(thing)
        if kind in _SIMPLE or kind is Name:
            self.items += 1
            return thing
        if kind is str or kind is bytes:
            self._count(1 + len(thing) // _CHARACTERS_PER_ITEM)
            return thing
        if kind is tuple and _SIMPLE.issuperset(map(type, thing)):
            self._count(1 + len(thing))
            return thing
        if id(thing) in self.done:
            found, items = self.done[id(thing)]
            self._count(items)
            return found
        self.done[id(thing)] = None, 1  # what an object finds if it refers back to itself
        before = self.items
        self._count(1)
        found = self._call(thing) if kind is Call else kind(self._each(thing))
        self.done[id(thing)] = found, self.items - before
        return found

    def _count(self, items: int) -> None:
        self.items += items
        check_items(self.items, self.most_items)

    def _each(self, things: Any) -> list[Any]:
        self._count(len(things))
        return [thing if type(thing) in _SIMPLE else self.of(thing) for thing in things]

    def _call(self, call: Call) -> Any:
        maker = call.maker
        if call.pairs or maker is DICT:
            return self._map(self._each(call.pairs))
        if call.items or maker is LIST:
            return self._each(call.items)
        if isinstance(maker, Name):
            if maker.library in MODEL_LIBRARIES:
                return (maker.name == "DataFrame" and frame_of(call, self.of)) or maker
            if (known := self._known(maker, call)) is not None:
                return known
        return self._object(call)

    def _known(self, maker: Name, call: Call) -> Any:
        """The result of one of the few calls that data is made with, or None for any other."""
        arguments, state = call.arguments, call.state
        match maker.library, maker.name:
            case "numpy", "scalar":
                return scalar(self.of(arguments[1]), arguments[0])
            case "numpy", "_frombuffer":
                data, dtype, shape, order, *axes = arguments
                array = self._array(shape, dtype, order == "F", data)
                return array.transpose(axes[0]) if axes else array
            case "numpy", "_reconstruct" if len(state) <= 5:  # more is a masked array
                return self._array(*state[-4:])
            case _, "NumpyArrayWrapper":
                return self.of(state[0]) if len(state) == 1 else self._array(*state)
            case "_codecs", "encode":  # how protocols 0 to 2 write bytes
                return self.of(arguments[0]).encode("latin-1")
            case (("builtins" | "__builtin__"), "bytes") if not arguments:
                return b""
            case "collections", "OrderedDict" if arguments:  # Python 2's, from a list of pairs
                return self._map([part for pair in self.of(arguments[0]) for part in pair[:2]])
            case "collections", ("defaultdict" | "OrderedDict"):
                return {}
            case "fractions", "Fraction" if len(arguments) == 2:
                return float(Fraction(*self._each(arguments)))
            case (("copyreg" | "copy_reg"), "_reconstructor") if arguments[2] is not None:
                return self.of(arguments[2])  # what a subclass of dict, list or tuple holds
            case (("copyreg" | "copy_reg"), "_reconstructor") if isinstance(arguments[0], Name):
                return arguments[0] if arguments[0].library in MODEL_LIBRARIES else None
        return None

    def _array(self, shape: Any, type_call: Call, fortran: Any, data: Any) -> Any:
        self._count(size_of(shape))
        dtype, data = dtype_of(type_call), self.of(data)
        if dtype.hasobject and isinstance(data, list):
            return from_objects(data, shape)
        return from_bytes(data, dtype, shape, bool(fortran))

    def _object(self, call: Call) -> Any:
        """Any other object is its attributes, or else what it would have been made from."""
        state = self.of(call.state)
        if isinstance(state, tuple) and len(state) == 2 and isinstance(state[1], dict):
            state = state[1] | (state[0] if isinstance(state[0], dict) else {})  # with __slots__
        if state is not None:
            return _Attributes(state) if isinstance(state, dict) else state
        made_from = [one for one in self._each(call.arguments) if not isinstance(one, Name)]
        return made_from[0] if len(made_from) == 1 else tuple(made_from)

    def _map(self, pairs: list[Any]) -> dict[str, Any]:
        """Keys become text, since a file can choose numbers and tuples whose hashes collide."""
        keys = [key if type(key) is str else str(_as_key(key)) for key in pairs[::2]]
        self._count(sum(map(len, keys)) // _CHARACTERS_PER_ITEM)
        found = dict(zip(keys, pairs[1::2], strict=True))
        if len(found) < len(keys):
            twice = next(
                key for key, kept in zip(keys, [*found, None], strict=False) if key != kept
            )
            raise InputError(
                f"has two keys that both hold {twice[:60]!r}. Key the table by the board alone, "
                "or convert it with --reader."
            )
        return found


class _Attributes(dict[str, Any]):
    """What is left of one of the user's objects."""


def _as_key(key: Any) -> Any:
    """An object in a key is its board, with any mover and move, or else all its attributes."""
    if isinstance(key, np.ndarray):
        return key.tolist()
    if isinstance(key, _Attributes):
        parts = {name: _as_key(value) for name, value in key.items()}
        boards = [part for part in parts.values() if isinstance(part, tuple | list | str | bytes)]
        if not boards:
            return tuple(parts.values())
        named = [part for name, part in parts.items() if re.search("(?i)board|grid", name)]
        board = max([b for b in boards if any(b is n for n in named)] or boards, key=_length)
        beside = [p for n, p in parts.items() if _BESIDE_A_BOARD.fullmatch(n) and p is not None]
        return (board, *beside) if beside else board
    if isinstance(key, tuple | list) and not _SIMPLE.issuperset(map(type, key)):
        return tuple([part if type(part) is str else _as_key(part) for part in key])
    return key


def _length(part: Any) -> int:
    return len(str(part))
