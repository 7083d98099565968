"""The pickle machine, protocols 0 to 5, with calls written down instead of made.

Nothing is hashed here either: a dict is kept as a list of its keys and values.
"""

import codecs
import math
import pickle as op
import struct
from typing import Any

from noughts.reading.tables.limits import check_items
from noughts.reading.tables.pickles.arrays import dtype_of, size_of
from noughts.reading.tables.pickles.calls import DICT, LIST, Call, Name, needs_its_library

_BYTE, _SHORT, _INT, _UINT, _LONG, _DOUBLE = map(
    struct.Struct, ("<B", "<H", "<i", "<I", "<Q", ">d")
)
_LONGEST_NUMBER = 400  # bytes or digits. Printing a number takes time by the square of its length.
_DEAR = 3  # what a step that builds something counts for, against one that only pushes


def _text(data: bytes) -> str:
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
_CONSTANTS = _by_code({op.NONE: None, op.NEWTRUE: True, op.NEWFALSE: False, op.EMPTY_TUPLE: ()})
_FIXED = _by_code({op.BININT: _INT, op.BININT2: _SHORT, op.BINFLOAT: _DOUBLE})
_SIZED = _by_code(
    {
        op.SHORT_BINUNICODE: (_BYTE, _text),
        op.BINUNICODE: (_UINT, _text),
        op.BINUNICODE8: (_LONG, _text),
        op.SHORT_BINBYTES: (_BYTE, bytes),
        op.BINBYTES: (_UINT, bytes),
        op.BINBYTES8: (_LONG, bytes),
        op.BYTEARRAY8: (_LONG, bytes),
        op.SHORT_BINSTRING: (_BYTE, _old_text),
        op.BINSTRING: (_UINT, _old_text),
        op.LONG1: (_BYTE, _binary_number),
        op.LONG4: (_UINT, _binary_number),
    }
)
_LINES = _by_code(
    {
        op.INT: _decimal_number,
        op.LONG: _decimal_number,
        op.FLOAT: float,
        op.STRING: _quoted,
        op.UNICODE: lambda line: line.decode("raw-unicode-escape"),
    }
)
_TUPLES = _by_code({op.TUPLE1: 1, op.TUPLE2: 2, op.TUPLE3: 3})
_SMALL, _MEMOIZE, _GET, _MARK, _STOP = op.BININT1 + op.MEMOIZE + op.BINGET + op.MARK + op.STOP


class Machine:
    def __init__(self, data: bytes, most_items: int) -> None:
        self.data, self.at = data, 0
        self.steps, self.most_steps = 0, most_items

    def run_all(self) -> list[Any]:
        """Each of the pickles that were dumped into the file, one after another."""
        found, end = [self.run()], len(self.data.rstrip())
        while self.at < end:
            found.append(self.run())
        return found

    def run(self) -> Any:
        """One pickle. The commonest steps are taken here, where they are quickest."""
        data, at = self.data, self.at
        stack: list[Any] = []
        marks: list[int] = []
        memo: dict[int, Any] = {}
        while (code := data[at]) != _STOP:
            at += 1
            self.steps += 1
            if self.steps > self.most_steps:
                check_items(self.steps, self.most_steps)
            if code == _SMALL:
                stack.append(data[at])
                at += 1
            elif code == _GET:
                stack.append(memo[data[at]])
                at += 1
            elif code == _MEMOIZE:
                memo[len(memo)] = stack[-1]
            elif code in _FIXED:
                stack += _FIXED[code].unpack_from(data, at)
                at += _FIXED[code].size
            elif code in _TUPLES:
                stack[-_TUPLES[code] :] = [tuple(stack[-_TUPLES[code] :])]
            elif code == _MARK:
                marks.append(len(stack))
            elif code in _CONSTANTS:
                stack.append(_CONSTANTS[code])
            else:
                self.at = at
                self.steps += _DEAR - 1
                self._step(data[at - 1 : at], stack, marks, memo)
                at = self.at
        self.at = at + 1
        self.steps += _DEAR
        return stack.pop()

    def _step(self, code: bytes, stack: list[Any], marks: list[int], memo: dict[int, Any]) -> None:
        if code[0] in _SIZED:
            length, convert = _SIZED[code[0]]
            return stack.append(convert(self._take(self._number(length))))
        if code[0] in _LINES:
            return stack.append(_LINES[code[0]](self._line()))
        match code:
            case op.LONG_BINPUT | op.BINPUT | op.PUT:
                memo[self._slot(code)] = stack[-1]
            case op.LONG_BINGET | op.GET:
                stack.append(memo[self._slot(code)])
            case op.REDUCE | op.NEWOBJ:
                stack[-2:] = [Call(stack[-2], _arguments(stack[-1]))]
            case op.EMPTY_DICT:
                stack.append(Call(DICT))
            case op.EMPTY_LIST | op.EMPTY_SET:
                stack.append(Call(LIST))
            case op.SETITEM:
                stack[-3].pairs += stack[-2:]
                del stack[-2:]
            case op.APPEND:
                stack[-2].items.append(stack.pop())
            case op.BUILD:
                stack[-1].state = stack.pop()  # the right side is taken first
                self._joblib_array(stack)
            case op.POP if not marks or marks[-1] < len(stack):
                stack.pop()
            case op.DUP:
                stack.append(stack[-1])
            case op.PROTO | op.FRAME:
                self._take(1 if code == op.PROTO else 8)
            case op.GLOBAL:
                stack.append(self._name())
            case op.STACK_GLOBAL:
                stack[-2:] = [Name(stack[-2][:200] + "", stack[-1][:200] + "")]
            case op.NEWOBJ_EX:
                stack[-3:] = [Call(stack[-3], _arguments(stack[-2]))]
            case op.PERSID | op.BINPERSID:  # how PyTorch refers to its weights
                raise needs_its_library("PyTorch's tensors")
            case _:
                marked = stack[marks[-1] :]
                del stack[marks.pop() :]
                self._use_marked(code, stack, marked)
        return None

    def _use_marked(self, code: bytes, stack: list[Any], marked: list[Any]) -> None:
        """The steps that take everything since the last mark."""
        match code:
            case op.TUPLE:
                stack.append(tuple(marked))
            case op.SETITEMS:
                stack[-1].pairs += marked
            case op.APPENDS | op.ADDITEMS:
                stack[-1].items += marked
            case op.LIST | op.FROZENSET:
                stack.append(Call(LIST, items=marked))
            case op.DICT:
                stack.append(Call(DICT, pairs=marked))
            case op.INST:
                stack.append(Call(self._name(), tuple(marked)))
            case op.OBJ:
                stack.append(Call(marked[0], tuple(marked[1:])))
            case op.POP | op.POP_MARK:
                pass
            case _:
                raise ValueError("not a step of any protocol")

    def _joblib_array(self, stack: list[Any]) -> None:
        """joblib describes an array in the pickle, and writes its bytes straight after that."""
        call = stack[-1]
        if not (isinstance(call.maker, Name) and call.maker.name == "NumpyArrayWrapper"):
            return
        names, values = call.state.pairs[:20:2], call.state.pairs[1:20:2]
        about = {name + "": value for name, value in zip(names, values, strict=True)}
        shape, dtype = about["shape"], dtype_of(about["dtype"])
        size_of(shape)
        if dtype.hasobject:
            call.state = (self.run(),)
            return
        if about.get("numpy_array_alignment_bytes"):
            self._take(self._number(_BYTE))
        data = self._take(math.prod(shape) * dtype.itemsize)
        call.state = (shape, about["dtype"], about["order"] == "F", data)

    def _take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise ValueError("truncated")
        self.at += size
        return self.data[self.at - size : self.at]

    def _number(self, form: struct.Struct) -> int:
        self.at += form.size
        number: int = form.unpack_from(self.data, self.at - form.size)[0]
        return number

    def _line(self) -> bytes:
        """Windows and git add a carriage return to the lines of a text pickle."""
        return self._take(self.data.index(b"\n", self.at) + 1 - self.at).rstrip(b"\r\n")

    def _slot(self, code: bytes) -> int:
        if code in (op.PUT, op.GET):
            return int(self._line()[:10])
        return self._number(_BYTE if code == op.BINPUT else _UINT)

    def _name(self) -> Name:
        return Name(_text(self._line()), _text(self._line()))


def _arguments(arguments: Any) -> tuple[Any, ...]:
    if not isinstance(arguments, tuple):
        raise TypeError("arguments come in a tuple")
    return arguments
