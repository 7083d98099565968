"""From the calls that a pickle asks for to plain data: dicts, lists, numbers, text and arrays."""

import re
from collections.abc import Collection, Set
from fractions import Fraction
from itertools import chain, islice
from typing import Any

import numpy as np

from noughts.adapters.tables.pickles.arrays import (
    dtype_of,
    frame_of,
    from_bytes,
    from_objects,
    size_of,
)
from noughts.adapters.tables.pickles.inert import MODEL_LIBRARIES, Inert, Name
from noughts.adapters.tables.refusals import check_items
from noughts.support.errors import InputError

_SIMPLE = frozenset([int, float, bool, type(None)])
_TEXTS, _ROWS = frozenset([str, bytes]), frozenset([tuple, list])
_HOLDERS = (Inert, dict, list, tuple, set, frozenset)
_CHARACTERS_PER_ITEM, _LONGEST_ROW = 16, 64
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
        if kind in _SIMPLE or kind is str or kind is bytes or kind is bytearray:
            self._count(1 if kind in _SIMPLE else 1 + len(thing) // _CHARACTERS_PER_ITEM)
            return bytes(thing) if kind is bytearray else thing
        if not issubclass(kind, _HOLDERS):
            return getattr(thing, "maker", None)  # a class
        if id(thing) in self.done:
            found, items = self.done[id(thing)]
            self._count(items)
            return found
        self.done[id(thing)] = None, 1  # what an object finds if it refers back to itself
        before = self.items
        if kind is dict:
            found = self._map(thing, thing.values())
        elif kind is list or kind is tuple:
            found = kind(self._each(thing))
        else:
            found = (
                self._call(thing)
                if isinstance(thing, Inert)
                else sorted(self._each(thing), key=str)
            )
        self.done[id(thing)] = found, self.items - before + 1
        return found

    def _count(self, items: int) -> None:
        self.items += items
        check_items(self.items, self.most_items)

    def _each(self, things: Collection[Any]) -> list[Any]:
        """The bulk of a table is many things of one kind, which are converted all at once."""
        kinds = set(map(type, things))
        if self._are_plain(things, kinds):
            return list(things)
        found, before = None, self.items
        if len(things) > _LONGEST_ROW and len(kinds) == 1:
            found = self._plain_maps(things) if kinds == {dict} else self._rows(things)
        self.items = self.items if found else before
        return found or [self.of(thing) for thing in things]

    def _are_plain(self, things: Collection[Any], kinds: set[type], depth: int = 0) -> bool:
        """Return whether no item needs converting, and if so count them, a level at a time."""
        before, others = self.items, kinds - _SIMPLE
        self._count(len(things))
        if not others:
            return True
        if len(things) > _LONGEST_ROW and depth < 3 and others <= _TEXTS | _ROWS:
            texts, rows = (_those_of(things, kinds, wanted) for wanted in (_TEXTS, _ROWS))
            self._count(sum(map(len, texts)) // _CHARACTERS_PER_ITEM)
            check_items(self.items + sum(map(len, rows)), self.most_items)
            cells = list(chain.from_iterable(rows))
            if self._are_plain(cells, set(map(type, cells)), depth + 1):
                return True
        self.items = before
        return False

    def _plain_maps(self, maps: Collection[dict[Any, Any]]) -> list[Any] | None:
        check_items(self.items + sum(map(len, maps)), self.most_items)
        keys, values = [*chain.from_iterable(maps)], [*chain.from_iterable(map(dict.values, maps))]
        if not all(self._are_plain(part, set(map(type, part))) for part in (keys, values)):
            return None
        pairs = zip(map(str, keys), values, strict=True)
        found = [dict(islice(pairs, len(one))) for one in maps]
        return found if sum(map(len, found)) == len(keys) else None

    def _rows(self, calls: Collection[Any]) -> list[Any] | None:
        """Convert short arrays of numbers in one go, or return None unless they are all alike."""
        first = next(iter(calls))
        if not isinstance(first, Inert) or first.maker.name != "_reconstruct":
            return None
        form, row = first.state[:-1], self._known(first)
        if type(row) is not list or dtype_of(form[-2]).hasobject:
            return None
        self._count(len(calls) * len(row))
        data = [call.state[-1] for call in calls if call.state[:-1] == form]
        if set(map(type, data)) != {bytes} or [*map(len, data)] != [len(data[0])] * len(calls):
            return None
        shape = len(calls), len(row)
        return list(from_bytes(b"".join(data), dtype_of(form[-2]), shape, False).tolist())

    def _call(self, call: Inert) -> Any:
        maker = call.maker
        if call.pairs:
            return self._map(*zip(*call.pairs, strict=True))
        if call.items:
            return self._each(call.items)
        if call.library in MODEL_LIBRARIES:
            return (maker.name == "DataFrame" and frame_of(call, self.of)) or maker
        known = self._known(call)
        return self._object(call) if known is None else known

    def _known(self, call: Inert) -> Any:
        """The result of one of the few calls that data is made with, or None for any other."""
        arguments, state = call.arguments, call.state
        match call.library, call.maker.name:
            case "numpy", "_reconstruct" if len(state) <= 5:  # more is a masked array
                return self._array(*state[-4:])
            case "numpy", "_frombuffer":
                data, dtype, shape, order, *axes = arguments
                array = self._array(shape, dtype, order == "F", data)
                return np.transpose(array, axes[0]) if axes else array
            case "dill", "_create_array":
                return self._array(*arguments[2][-4:])
            case _, "NumpyArrayWrapper":
                return self.of(state[0]) if len(state) == 1 else self._array(*state)
            case (("builtins" | "__builtin__"), "bytes") if not arguments:
                return b""
            case "collections", "OrderedDict" if arguments:  # Python 2's, from a list of pairs
                return self._map(*zip(*arguments[0], strict=True)) if arguments[0] else {}
            case "collections", ("defaultdict" | "OrderedDict"):
                return {}
            case "fractions", "Fraction" if len(arguments) == 2:
                return float(Fraction(*self._each(arguments)))
            case (("copyreg" | "copy_reg"), "_reconstructor") if arguments[2] is not None:
                return self.of(arguments[2])  # what a subclass of dict, list or tuple holds
            case (("copyreg" | "copy_reg"), "_reconstructor"):
                return arguments[0].maker if arguments[0].library in MODEL_LIBRARIES else None
        return None

    def _array(self, shape: Any, type_call: Inert, fortran: Any, data: Any) -> Any:
        dtype = dtype_of(type_call)
        self._count(size_of(shape))
        if dtype.hasobject and isinstance(data, list):
            return from_objects(self.of(data), shape)
        array = from_bytes(
            self.of(data) if isinstance(data, Inert) else data, dtype, shape, fortran
        )
        is_row = array.ndim == 1 and 0 < len(array) <= _LONGEST_ROW and dtype.kind in "biuf"
        return array.tolist() if is_row else array  # a list leaves the worker far sooner

    def _object(self, call: Inert) -> Any:
        """Any other object is its attributes, or else what it would have been made from."""
        state = self.of(call.state)
        if isinstance(state, tuple) and len(state) == 2 and isinstance(state[1], dict):
            state = state[1] | (state[0] if isinstance(state[0], dict) else {})  # with __slots__
        if state is not None:
            return Attributes(state) if isinstance(state, dict) else state
        made_from = [one for one in self._each(call.arguments) if not isinstance(one, Name)]
        return made_from[0] if len(made_from) == 1 else tuple(made_from)

    def _map(self, keys: Collection[Any], values: Collection[Any]) -> dict[str, Any]:
        """Keys become text, since a file can choose numbers and tuples whose hashes collide."""
        plain = (
            keys
            if self._are_plain(keys, set(map(type, keys)))
            else map(_as_key, map(self.of, keys))
        )
        texts = [*map(str, plain)]
        self._count(sum(map(len, texts)) // _CHARACTERS_PER_ITEM)
        found = dict(zip(texts, self._each(values), strict=True))
        if len(found) < len(texts):
            twice = next(
                key for key, kept in zip(texts, [*found, None], strict=False) if key != kept
            )
            raise InputError(
                f"has two keys that both hold {twice[:60]!r}. Key the table by the board alone, "
                "or convert it with --reader."
            )
        return found


class Attributes(dict[str, Any]):
    """What is left of one of the user's objects."""


def _those_of(things: Collection[Any], kinds: set[type], wanted: Set[type]) -> Collection[Any]:
    if kinds <= wanted:
        return things
    return [one for one in things if type(one) in wanted] if kinds & wanted else ()


def _as_key(key: Any) -> Any:
    """An object in a key is its board, with any mover and move, or else all its attributes."""
    if isinstance(key, np.ndarray):
        return key.tolist()
    if isinstance(key, Attributes):
        parts = {name: _as_key(value) for name, value in key.items()}
        boards = [part for part in parts.values() if isinstance(part, tuple | list | str | bytes)]
        if not boards:
            return tuple(parts.values())
        named = [part for name, part in parts.items() if re.search("(?i)board|grid", name)]
        boards = [b for b in boards if any(b is n for n in named)] or boards
        board = max(boards, key=lambda part: len(str(part)))
        beside = [p for n, p in parts.items() if _BESIDE_A_BOARD.fullmatch(n) and p is not None]
        return (board, *beside) if beside else board
    if isinstance(key, tuple | list) and not _SIMPLE.issuperset(map(type, key)):
        return tuple([part if type(part) is str else _as_key(part) for part in key])
    return key
