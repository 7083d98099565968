"""How the steps of a pickle are written."""

import codecs
import math
import pickle as op
import pickletools
import re
import struct
from typing import Any

BYTE, _SHORT, _INT, UINT, _LONG, _DOUBLE = map(struct.Struct, ("<B", "<H", "<i", "<I", "<Q", ">d"))
_LONGEST_NUMBER = 400  # bytes or digits. Printing a number takes time by the square of its length.


def text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _old_text(data: bytes) -> str | bytes:
    """Python 2 had one type for text and bytes."""
    return data if b"\0" in data else data.decode("latin-1")


def _quoted(line: bytes) -> str | bytes:
    return _old_text(codecs.escape_decode(line[1:-1])[0])


def _binary_number(data: bytes) -> float:
    return int.from_bytes(data, "little", signed=True) if len(data) < _LONGEST_NUMBER else math.nan


def _decimal_number(line: bytes) -> float:
    return int(line.rstrip(b"L")) if len(line) < _LONGEST_NUMBER else math.nan


def _by_code(table: dict[bytes, Any]) -> dict[int, Any]:
    return {code[0]: meaning for code, meaning in table.items()}


# The steps that push a value, by how it is written: not at all, in a fixed width, after its
# length, or on a line.
CONSTANTS = _by_code({op.NONE: None, op.NEWTRUE: True, op.NEWFALSE: False, op.EMPTY_TUPLE: ()})
FIXED = _by_code({op.BININT: _INT, op.BININT2: _SHORT, op.BINFLOAT: _DOUBLE})
SIZED = _by_code(
    {
        op.SHORT_BINUNICODE: (BYTE, text),
        op.BINUNICODE: (UINT, text),
        op.BINUNICODE8: (_LONG, text),
        op.BINBYTES: (UINT, bytes),
        op.BINBYTES8: (_LONG, bytes),
        op.BYTEARRAY8: (_LONG, bytes),
        op.SHORT_BINSTRING: (BYTE, _old_text),
        op.BINSTRING: (UINT, _old_text),
        op.LONG1: (BYTE, _binary_number),
        op.LONG4: (UINT, _binary_number),
    }
)
LINES = _by_code(
    {
        op.INT: _decimal_number,
        op.LONG: _decimal_number,
        op.FLOAT: float,
        op.STRING: _quoted,
        op.UNICODE: lambda line: line.decode("raw-unicode-escape"),
    }
)
TUPLES = _by_code({op.TUPLE1: 1, op.TUPLE2: 2, op.TUPLE3: 3})
_LENGTHS = {code: length for code, (length, _) in SIZED.items()} | {op.SHORT_BINBYTES[0]: BYTE}
_STRIDE, _LONG_STRINGS = 32, 50_000


def _short_string(length: struct.Struct) -> bytes:
    return b"(?:%s)" % b"|".join(re.escape(length.pack(n)) + b".{%d}" % n for n in range(64))


def has_more_steps(data: bytes, most: int) -> bool:
    """Whether a pickle is plainly too long, which this tells far sooner than following it does.

    It gives up at a raw array, or after many long strings.
    """
    if len(data) <= most:
        return False
    widths: dict[int, bytes] = {}
    for step in pickletools.opcodes:
        width = step.arg.n if step.arg else 0
        widths[width] = widths.get(width, b"") + re.escape(step.code.encode("latin-1"))
    forms = [b"[%s].{%d}" % (widths[width], width) for width in (0, 1, 2, 4, 8)]
    forms += [
        b"[ci].*?\n.*?\n",
        b"[%s].*?\n" % widths[pickletools.UP_TO_NEWLINE],
        b"[%s]%s" % (widths[pickletools.TAKEN_FROM_ARGUMENT1], _short_string(BYTE)),
        op.BINUNICODE + _short_string(UINT),
    ]
    some_steps = re.compile(b"(?>%s){%d}+" % (b"|".join(forms), _STRIDE), re.S)
    last_steps = re.compile(b"(?>%s)*+" % b"|".join(forms), re.S)
    at = counted = 0
    for _ in range(_LONG_STRINGS):
        while found := some_steps.match(data, at):
            at, counted = found.end(), counted + _STRIDE
            if counted > most:
                return True
        at = found.end() if (found := last_steps.match(data, at)) else at
        if at + 1 + _LONG.size > len(data) or data[at] not in _LENGTHS:
            break
        length = _LENGTHS[data[at]]
        at = min(len(data), at + 1 + length.size + length.unpack_from(data, at + 1)[0])
    return False
