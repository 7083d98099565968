"""numpy's arrays and pandas' data frames, built from bytes of a checked type and length.

numpy's own `__setstate__` trusts its input, and can be made to take bytes for pointers.
"""

import csv
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.adapters.tables.pickles.inert import Inert
from noughts.support.errors import InputError

_PLAIN_TYPE = re.compile(r"[<>|=](b1|[iu][1248]|[fc]\d\d?|[SUV]\d{1,4}|O[48]?|[mM]8)")
_MOST_AXES = 32

Plain = Callable[[Any], Any]  # makes plain data of a part, and counts it against the limit


@lru_cache(maxsize=64)
def dtype_of(call: Inert) -> np.dtype[Any]:
    """The type that `numpy.dtype(code)` would be, in the byte order that its state gives."""
    order, code = call.state[1], call.arguments[0]
    if not _PLAIN_TYPE.fullmatch(order + code):
        raise InputError("holds an array of an unusual type. Save it as plain numbers or text.")
    return np.dtype("O" if code[0] == "O" else order + code)


def size_of(shape: Any) -> int:
    """How many items an array makes, counting an empty axis as 1, since it is still a list."""
    if len(shape) > _MOST_AXES or not all(type(side) is int and side >= 0 for side in shape):
        raise ValueError("not a shape")
    return math.prod(max(side, 1) for side in shape)


def from_bytes(data: Any, dtype: np.dtype[Any], shape: Any, fortran: bool) -> NDArray[Any]:
    if dtype.hasobject:
        raise ValueError("bytes can't be objects")
    if not dtype.itemsize:  # the empty string
        return np.zeros(shape, dtype)
    # Python 2's bytes arrive as text.
    flat = np.frombuffer(data.encode("latin-1") if isinstance(data, str) else data, dtype)
    if dtype.kind == "U" and flat.view(dtype.str[0] + "u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not text")
    return flat.reshape(shape, order="F" if fortran else "C")


@lru_cache(maxsize=64)  # boards of numpy's numbers have the same few over and over
def scalar(type_call: Inert, data: bytes | str | Inert) -> Any:
    """Return one of numpy's scalars as a number or a string of Python's own."""
    dtype = dtype_of(type_call)
    data = b"" if isinstance(data, Inert) else data  # as old protocols write no bytes at all
    return None if dtype.kind in "mM" else from_bytes(data, dtype, (), False).item()


def from_objects(items: list[Any], shape: Any) -> Any:
    """Nested lists, or the one object that `numpy.save` wraps in an array with no axes."""
    return np.fromiter(items, object, len(items)).reshape(shape).tolist()


@dataclass(frozen=True, repr=False)
class Frame:
    """As much of a `DataFrame` as reading a table takes."""

    columns: list[Any]
    rows: list[tuple[Any, ...]]  # each starts with its label

    def to_csv(self) -> str:
        text = io.StringIO()
        rows = ([None if cell != cell else cell for cell in row] for row in self.rows)
        csv.writer(text, lineterminator="\n").writerows([["", *self.columns], *rows])
        return text.getvalue()


def frame_of(call: Inert, plain: Plain) -> Frame | None:
    """Return a pickled data frame, or None if it has categories, a MultiIndex or the like."""
    try:
        blocks, axes = call.state["_mgr"].arguments[:2]
        names, labels = (_labels(axis, plain) for axis in axes)
        columns: dict[int, list[Any]] = {}
        for block in blocks:
            values, places = block.arguments[:2]
            cells = _cells(values, plain)
            cells = [cells] if values.library == "pandas" else cells
            is_slice = places.maker.name == "slice"
            places = range(*places.arguments) if is_slice else _cells(places, plain)
            columns.update(zip(places, cells, strict=True))
        in_order = [columns[place] for place in range(len(names))]
        return Frame(list(names), list(zip(labels, *in_order, strict=True))) if in_order else None
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _labels(axis: Inert, plain: Plain) -> list[Any] | range:
    members = axis.arguments[1]
    if "data" in members:
        return _cells(members["data"], plain)
    return range(members["start"], members["stop"], members["step"])


def _cells(array: Inert, plain: Plain) -> list[Any]:
    is_text = array.library == "pandas" and array.arguments[0].maker.name == "StringArray"
    found = plain(array.state[1] if is_text else array)
    if isinstance(found, np.ndarray) and found.dtype.kind in "biuf":
        found = found.tolist()
    if not isinstance(found, list):
        raise TypeError("not an array of numbers or objects")
    return found
