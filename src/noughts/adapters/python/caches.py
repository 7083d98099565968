"""Showing that what `functools.cache` remembers can't change an answer.

It can't if the function is pure. So each value is checked as it is first computed: its arguments
are plain data, all else that the function can reach is as it was at the start, both before and
after, and nothing is drawn. A result that can be altered must be left as it is.
"""

from copy import deepcopy
from functools import cache
from typing import Any

from noughts.adapters.python.draws import draws
from noughts.adapters.python.memory import Checked, Memory

_CACHE = type(cache(id))
_CONSTANTS = {int, float, bool, str, bytes, type(None)}


class CheckedCache(Checked):
    """Takes the place of a cached function, in a copy of the code that is used for nothing else."""

    def __init__(self, cached: Any) -> None:
        self.function, self._cached = cached.__wrapped__, cached
        self._was_empty = cached.cache_info().currsize == 0
        # Entries from before we came count as given, unless they can be pushed out.
        self._is_pure = self._was_empty or cached.cache_info().maxsize is None
        self._results: dict[Any, tuple[Any, Any]] = {}  # each with a copy, if it can be altered
        self._handed_out: dict[int, tuple[Any, Any]] = {}
        self.memory = Memory([])

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        key = (arguments, *named.items())
        if (entry := self._results.get(key)) is None:
            entry = self._results[key] = self._compute(arguments, named)
        if entry[1] is not None:
            self._handed_out[id(entry)] = entry
        return entry[0]

    def __getattr__(self, name: str) -> Any:
        self._is_pure &= name == "cache_clear" and self._was_empty
        return getattr(self._cached, name)

    def has_changed(self) -> bool:
        self._is_pure &= all(result == copy for result, copy in self._handed_out.values())
        self._handed_out.clear()
        return not self._is_pure

    def _compute(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, Any]:
        self._is_pure &= _holds_only((arguments, *named.values()), (tuple, frozenset))
        self._is_pure = self._is_pure and not self.memory.has_changed()
        handed_before = draws.handed_out
        result = self._cached(*arguments, **named)
        self._is_pure = self._is_pure and not self.memory.has_changed()
        self._is_pure &= draws.handed_out == handed_before
        if _holds_only(result, (tuple, frozenset)):
            return result, None
        self._is_pure &= _holds_only(result, (tuple, frozenset, list))
        return result, deepcopy(result) if self._is_pure else None


def check_caches(roots: list[Any]) -> list[Any]:
    """Replace each cached function that a name stands for. Returns the roots as they then are."""
    checked: dict[int, CheckedCache] = {}

    def replaced(cached: Any) -> CheckedCache:
        return checked.setdefault(id(cached), CheckedCache(cached))

    memory = Memory(roots)
    for space in memory.namespaces:
        found = {name: one for name, one in space.items() if type(one) is _CACHE}
        space.update({name: replaced(one) for name, one in found.items() if id(one) in memory.seen})
    roots = [replaced(one) if type(one) is _CACHE else one for one in roots]
    for one in checked.values():
        one.memory = Memory([one.function], checks_caches=False)
    return roots


def _holds_only(value: Any, containers: tuple[type, ...]) -> bool:
    if type(value) in _CONSTANTS:
        return True
    if type(value) not in containers:
        return False
    return _CONSTANTS.issuperset(map(type, value)) or all(_holds_only(v, containers) for v in value)
