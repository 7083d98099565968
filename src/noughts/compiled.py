"""Compilation of the hot loops with numba, which keeps the machine code on disk."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from importlib import import_module
from typing import Any, TypeVar, cast

from noughts.support.digests import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    return cast(Function, _Compiled(function))


def kernel(function: Function) -> Function:
    """Like `compiled`, for a function that creates no arrays and so can skip counting them."""
    return cast(Function, _Compiled(function, _nrt=False, forceinline=True))


class _Compiled:
    """Puts off importing numba until the first call: planning a run never needs it."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        # numba notices an edit to a function's own file, but not to a helper in another. It
        # names its cache files after the function, so a name that covers the helpers is safe.
        self._function.__qualname__ += f"_{code_digest(self._function.__module__)}"
        options = {"_nrt": True, **self._options}  # or it would be inherited from the caller
        dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(
            self._function
        )
        _load_without_the_compiler(dispatcher)
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this object when another compiled function calls it."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)


def _load_without_the_compiler(dispatcher: Any) -> None:
    """Before reading its cache numba imports its whole compiler, a third of a short job's time.

    Cached code needs only the runtime. This reaches inside numba, so any trouble there counts
    as a cache miss, and the function is compiled as usual.
    """

    def load(signature: Any, context: Any) -> Any:
        with suppress(Exception):
            import_module("numba.core.runtime").rtsys.initialize(context)
            return dispatcher._cache._load_overload(signature, context)
        return None

    with suppress(AttributeError):
        dispatcher._cache.load_overload = load
