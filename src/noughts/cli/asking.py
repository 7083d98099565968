"""Progress on standard error while someone's code is being asked."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def showing_progress(name: str) -> Iterator[Callable[[int], None]]:
    """Nothing for a quick agent. A terminal gets one renewed line, and a log a line at times."""
    is_terminal = sys.stderr.isatty()
    pause = 0.5 if is_terminal else 5.0
    start = shown = time.monotonic()
    latest = 0

    def progress(answers: int) -> None:
        nonlocal shown, latest
        now, has_moved, latest = time.monotonic(), answers > latest, answers
        if now - shown > pause and now - start > 2 and (has_moved or is_terminal):
            text, shown = f"Asking {name[-40:]}: {answers:,} answers in {now - start:.0f} s", now
            print(f"\r{text}" if is_terminal else f"{text}\n", end="", file=sys.stderr, flush=True)

    try:
        yield progress
    finally:
        if is_terminal and shown > start:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
