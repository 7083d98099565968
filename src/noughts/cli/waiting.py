"""A line that says how a long proof or match is getting on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.live import Live
from rich.text import Text

from noughts.judging.large.prover import Finding, Progress

_SECONDS_BETWEEN_LINES = 10  # where there is no terminal to redraw


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yields the function that sets its text. It goes to standard error."""
    console = Console(stderr=True, soft_wrap=True)
    if console.is_terminal:
        with Live(console=console, transient=True, redirect_stdout=False) as live:
            yield lambda text: live.update(Text(text))
        return
    due = monotonic() + _SECONDS_BETWEEN_LINES

    def log(text: str) -> None:
        nonlocal due
        if monotonic() >= due:
            console.print(Text(text))
            due = monotonic() + _SECONDS_BETWEEN_LINES

    yield log


def proof_status(progress: Progress) -> str:
    seats = "; ".join(f"as {seat}, {_so_far(found)}" for seat, found in progress.findings.items())
    return f"{progress.asked:,} answers, {progress.seconds_left:,.0f} s left: {seats}"


def _so_far(found: Finding) -> str:
    if found.worst_result is None:
        return f"no loss within {found.safe_plies} plies"
    return "beatable" if found.worst_result < 0 else "unbeatable"
