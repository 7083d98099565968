"""The pickle machine, protocols 0 to 5, with calls written down instead of made.

Nothing is hashed here either: a dict is kept as a list of its keys and values.
"""

import math
import pickle as op
import struct
from functools import lru_cache
from typing import Any

from noughts.adapters.tables.limits import too_many_items
from noughts.adapters.tables.pickles.arrays import dtype_of, scalar, size_of
from noughts.adapters.tables.pickles.calls import DICT, LIST, Call, Name, needs_its_library
from noughts.adapters.tables.pickles.steps import (
    BYTE,
    CONSTANTS,
    FIXED,
    LINES,
    SIZED,
    TUPLES,
    UINT,
    has_more_steps,
    text,
)

_SMALL, _MEMOIZE, _GET, _LONG_PUT = op.BININT1 + op.MEMOIZE + op.BINGET + op.LONG_BINPUT
_BYTES, _REDUCE, _MARK, _STOP = op.SHORT_BINBYTES + op.REDUCE + op.MARK + op.STOP
_CONTAINERS = {op.EMPTY_DICT, op.EMPTY_LIST, op.EMPTY_SET, op.DICT, op.LIST, op.FROZENSET}


class Machine:
    def __init__(self, data: bytes, most_items: int) -> None:
        self.data, self.at = data, 0
        self.most_steps, self.allowance = most_items, iter(range(most_items))
        # Boards made of numpy's numbers have the same few over and over, ten to an entry.
        self.scalar = lru_cache(maxsize=64)(scalar)

    def run_all(self) -> list[Any]:
        """Each of the pickles that were dumped into the file, one after another."""
        if has_more_steps(self.data, self.most_steps):
            raise too_many_items(self.most_steps)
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
        for _ in self.allowance:
            code = data[at]
            at += 1
            if code == _SMALL:
                stack.append(data[at])
                at += 1
            elif code == _GET:
                stack.append(memo[data[at]])
                at += 1
            elif code == _MEMOIZE:
                memo[len(memo)] = stack[-1]
            elif code in TUPLES:
                stack[-TUPLES[code] :] = [tuple(stack[-TUPLES[code] :])]
            elif code == _LONG_PUT:
                memo[UINT.unpack_from(data, at)[0]] = stack[-1]
                at += UINT.size
            elif code == _BYTES:
                start, at = at + 1, at + 1 + data[at]
                stack.append(data[start:at])
            elif code == _REDUCE:
                stack[-2:] = [self._called(stack[-2], stack[-1])]
            elif code in FIXED:
                stack += FIXED[code].unpack_from(data, at)
                at += FIXED[code].size
            elif code == _MARK:
                marks.append(len(stack))
            elif code in CONSTANTS:
                stack.append(CONSTANTS[code])
            elif code == _STOP:
                self.at = at
                return stack.pop()
            else:
                self.at = at
                self._step(data[at - 1 : at], stack, marks, memo)
                at = self.at
        raise too_many_items(self.most_steps)

    def _step(self, code: bytes, stack: list[Any], marks: list[int], memo: dict[int, Any]) -> None:
        if code[0] in SIZED:
            length, convert = SIZED[code[0]]
            return stack.append(convert(self._take(self._number(length))))
        if code[0] in LINES:
            return stack.append(LINES[code[0]](self._line()))
        if code in _CONTAINERS:  # each takes the memory of three steps
            next(self.allowance, None)
            next(self.allowance, None)
        match code:
            case op.BINPUT | op.PUT:
                memo[self._slot(code)] = stack[-1]
            case op.LONG_BINGET | op.GET:
                stack.append(memo[self._slot(code)])
            case op.NEWOBJ:
                stack[-2:] = [self._called(stack[-2], stack[-1])]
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
                stack[-3:] = [self._called(stack[-3], stack[-2])]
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

    def _called(self, maker: Any, arguments: Any) -> Any:
        if type(arguments) is not tuple:
            raise TypeError("arguments come in a tuple")
        is_scalar = type(maker) is Name and maker.name == "scalar" and maker.library == "numpy"
        if is_scalar and type(arguments[0]) is Call and type(arguments[1]) is bytes:
            return self.scalar(arguments[1], arguments[0])
        return Call(maker, arguments)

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
            self._take(self._number(BYTE))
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
        return self._number(BYTE if code == op.BINPUT else UINT)

    def _name(self) -> Name:
        return Name(text(self._line())[:200], text(self._line())[:200])
