"""numpy's types and arrays, built from bytes whose type and length have been checked.

numpy's own `__setstate__` trusts its input, and can be made to take bytes for pointers.
"""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.adapters.tables.pickles.inert import Inert
from noughts.support.errors import InputError

_PLAIN_TYPE = re.compile(r"[<>|=](b1|[iu][1248]|[fc]\d\d?|[SUV]\d{1,4}|O[48]?|[mM]8)")
_MOST_AXES = 32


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
    """As a number or a string of Python's own."""
    dtype = dtype_of(type_call)
    data = b"" if isinstance(data, Inert) else data  # as old protocols write no bytes at all
    return None if dtype.kind in "mM" else from_bytes(data, dtype, (), False).item()


def from_objects(items: list[Any], shape: Any) -> Any:
    """Nested lists, or the one object that `numpy.save` wraps in an array with no axes."""
    return np.fromiter(items, object, len(items)).reshape(shape).tolist()
