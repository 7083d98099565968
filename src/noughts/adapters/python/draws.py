"""Following a call through every outcome of its random draws.

A call is run once for each outcome. A script says what its first draws give. A later draw gives its
first choice, and leaves a longer script for each of the others.
"""

import math
import operator
import os
import random
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from numbers import Real
from time import perf_counter
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from noughts.worker import child

Script: TypeAlias = tuple[int, ...]

MOST_OUTCOMES = 2000  # of one call: enough for a shuffle of six
UNFOLLOWED = "draws random numbers in a way that can't be followed"
_SLOW = 0.02  # seconds of a call, after which forking it costs less than running it again
_ENOUGH = 4  # outcomes to try of a call that can't be followed in full
_stream = random.Random(0).random  # bound now, before any stand-in


class Outcomes(NamedTuple):
    answers: list[tuple[float, Any]]  # each with its chance
    unseen: str  # what else they depend on, if anything
    changed: bool  # whether a call changed the code's variables, which ends the search


class _Draws:
    """The draws of the call in hand. While it is not `following`, generators act as usual."""

    def __init__(self) -> None:
        self.following = self.is_loading = self.may_fork = False
        self.is_seeded_by_clock = False  # from then on no seed is taken to be fixed
        self.is_disturbed = False  # whether a `Uniform` has been asked to be a real float
        self.began = 0.0
        self.handed_out = 0  # a count of all draws, and of all else that was noticed
        self._report: Connection | None = None  # to the parent, in a fork made at a draw
        self._is_new_fork = False
        self.reset()

    def reset(self, script: Script = ()) -> None:
        self.used, self.unseen = bool(script), ""
        self.is_batch = False  # one draw may then serve many boards, so none can be followed
        self.script, self.made, self.chance = script, list[int](), 1.0
        self.pending = deque[Script]()
        self.breadth, self._found = 1, list[Outcomes]()

    def notice(self, what: str = UNFOLLOWED) -> None:
        """The call depends on something that no script covers."""
        self.used, self.unseen = True, self.unseen or what
        self.handed_out += 1

    def can_follow(self, choices: int) -> bool:
        is_few = 0 < self.breadth * choices <= MOST_OUTCOMES
        return self.following and not self.unseen and not self.is_batch and is_few

    def choose(self, chances: Sequence[float]) -> int:
        """The place of one of these chances, which add up to 1."""
        first, *others = possible = [place for place, chance in enumerate(chances) if chance > 0]
        self.used, self.breadth = True, self.breadth * len(possible)
        if len(self.made) < len(self.script):
            choice = self.script[len(self.made)]
            if choice not in possible:
                self.notice("draws differently when it is run again")
                choice = first
        elif self.may_fork and perf_counter() - self.began > _SLOW:
            choice = next((other for other in others if self._fork()), first)
        else:
            choice = first
            self.pending += ((*self.made, other) for other in others)
        self.made.append(choice)
        self.handed_out += 1
        self.chance *= chances[choice]
        return choice

    def below(self, count: int) -> int:
        return self.choose([1 / count] * count)

    def outcomes(
        self, first: Any, call: Callable[[], Any], has_changed: Callable[[], bool]
    ) -> Outcomes:
        """All the answers of a call, which has just given its `first`."""
        answers: list[tuple[float, Any]] = []
        unseen, waiting, answer = "", deque[Script](), first
        while True:
            if self._is_new_fork:  # what came before is its parent's to report
                answers, waiting, self._is_new_fork = [], deque(), False
            found = [Outcomes([(self.chance, answer)], self.unseen, has_changed()), *self._found]
            answers += [pair for one in found for pair in one.answers]
            unseen = unseen or next((one.unseen for one in found if one.unseen), "")
            changed = any(one.changed for one in found)
            waiting += self.pending
            is_enough = len(answers) >= _ENOUGH or perf_counter() - self.began > _SLOW
            if changed or not waiting or (unseen and is_enough):
                break
            self.reset(waiting.popleft())
            answer = call()
        self.reset()
        if self._report:
            self._report.send(Outcomes(answers, unseen, changed))
            os._exit(0)
        return Outcomes(answers, unseen, changed)

    def _fork(self) -> bool:
        """True in a fork, which finishes the call and reports. Its parent waits for that."""
        if any(one.unseen or one.changed for one in self._found):
            return False
        ours, theirs = Pipe(duplex=False)
        if not (pid := os.fork()):
            child.pid, self._report, self._is_new_fork = os.getpid(), theirs, True
            self.pending.clear()
            self._found.clear()
            child.progress[child.CALLS] += 1
            return True
        theirs.close()
        try:
            self._found.append(ours.recv())
        except EOFError:  # the call has crashed there, so end in the same way
            os._exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) % 256)
        os.waitpid(pid, 0)
        return False


draws = _Draws()


class Uniform:
    """`shift + scale * u` for a uniform u, which is only narrowed down as far as code asks.

    A comparison with a number has two outcomes. Any other use fixes u, and is noticed.
    """

    __array_priority__ = 1000  # numpy's numbers then leave comparisons to this class

    def __init__(self, span: list[float] | None = None, scale: float = 1, shift: float = 0) -> None:
        self._span, self._scale, self._shift = span or [0.0, 1.0], scale, shift

    def __float__(self) -> float:
        low, high = self._span
        if low < high:
            draws.notice()
            self._span[:] = [low + (high - low) * _stream()] * 2
        return float(self._shift + self._scale * self._span[0])

    def __index__(self) -> NoReturn:
        """Compiled code that takes only a float or an int ends up here, or at `__class__`."""
        draws.is_disturbed = True
        raise TypeError("'float' object cannot be interpreted as an integer")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        draws.is_disturbed = True
        return Uniform

    def _is_open(self, other: Any) -> bool:
        is_number = isinstance(other, Real) and not math.isnan(other)
        return is_number and self._span[0] < self._span[1]

    def _is_under(self, bound: float) -> bool:
        (low, high), cut = self._span, (bound - self._shift) / self._scale
        is_low = cut >= high
        if low < cut < high:
            if not draws.can_follow(2):
                return float(self) < bound
            is_low = not draws.choose([(cut - low) / (high - low), (high - cut) / (high - low)])
            self._span[:] = [low, cut] if is_low else [cut, high]
        return bool(is_low) == (self._scale > 0)

    def __lt__(self, other: Any) -> Any:
        return self._is_under(other) if self._is_open(other) else _fixed(operator.lt, self, other)

    def __le__(self, other: Any) -> Any:
        return self < other if self._is_open(other) else _fixed(operator.le, self, other)

    def __gt__(self, other: Any) -> Any:
        return not self < other if self._is_open(other) else _fixed(operator.gt, self, other)

    def __ge__(self, other: Any) -> Any:
        return not self < other if self._is_open(other) else _fixed(operator.ge, self, other)

    def __floor__(self) -> int:
        whole = math.floor(min(self._shift + self._scale * end for end in self._span))
        if not draws.can_follow(math.ceil(abs(self._scale))):
            return math.floor(float(self))
        breadth = draws.breadth * math.ceil(abs(self._scale))
        while self >= whole + 1:  # a chain of comparisons, with one outcome for each number
            whole, draws.breadth = whole + 1, 1
        draws.breadth = breadth
        return whole

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else -math.floor(-self)

    def __add__(self, other: Any) -> Any:
        if not self._is_open(other) or math.isinf(other):
            return _fixed(operator.add, self, other)
        return Uniform(self._span, self._scale, self._shift + other)

    def __mul__(self, other: Any) -> Any:
        if not self._is_open(other) or math.isinf(other):
            return _fixed(operator.mul, self, other)
        return Uniform(self._span, self._scale * other, self._shift * other) if other else 0.0

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(float(self), dtype)

    __radd__, __rmul__ = __add__, __mul__


def _fixed(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*(float(one) if isinstance(one, Uniform) else one for one in arguments))


def _as_for_a_float(name: str) -> Callable[..., Any]:
    return lambda *arguments: _fixed(lambda x, *rest: getattr(x, name)(*rest), *arguments)


for _name in (
    "abs bool ceil divmod eq floordiv format hash mod ne pos pow rfloordiv rmod round repr rpow "
    "rtruediv str truediv trunc"
).split():
    setattr(Uniform, f"__{_name}__", _as_for_a_float(f"__{_name}__"))
