"""A way for a caller to follow, or to stop, work that waits on a user's code far below it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A listener is told how many answers the code has given. It may raise, to stop the work.
Listener = Callable[[int], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener` many times a second while this thread waits for a worker."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def beat(answers: int) -> None:
    for listener in _listeners.get():
        listener(answers)
