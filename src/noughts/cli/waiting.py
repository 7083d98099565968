"""A line that says how a long proof or match is getting on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from noughts.judging.prover import Progress, SeatProgress
from noughts.judging.sentences import plies
from noughts.support.heartbeat import listening
from noughts.support.wording import printable

_STARTING = "Starting. The first run compiles, which can take half a minute."
_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 5  # where there is no terminal to redraw


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yields the function that sets its text. It goes to standard error."""
    console = Console(stderr=True, soft_wrap=True)
    if console.is_terminal:
        start, latest = monotonic(), _STARTING

        def keep(text: str) -> None:
            nonlocal latest
            latest = text

        def line() -> Text | Group:
            return Text(latest) if monotonic() - start > _QUIET_SECONDS else Group()

        with Live(console=console, transient=True, redirect_stdout=False, get_renderable=line):
            yield keep
        return
    due = monotonic() + _SECONDS_BETWEEN_LINES

    def log(text: str) -> None:
        nonlocal due
        if monotonic() >= due:
            console.print(Text(text))
            due = monotonic() + _SECONDS_BETWEEN_LINES

    yield log


@contextmanager
def following_proof(name: str) -> Iterator[Callable[[Progress], None]]:
    """Show how many answers code has given. Yields the function to watch a budgeted proof with."""
    with status_line() as show:
        standing, since = "", 0.0

        def count(answers: int) -> None:
            if standing and monotonic() - since < _SECONDS_BETWEEN_LINES:
                show(standing)
            elif answers:
                show(f"Asking {printable(name[-40:])}: {answers:,} answers so far")

        def watch(progress: Progress) -> None:
            nonlocal standing, since
            standing, since = _proof_status(progress), monotonic()
            show(standing)

        with listening(count):
            yield watch


def _proof_status(progress: Progress) -> str:
    seats = "; ".join(f"as {seat}, {_so_far(found)}" for seat, found in progress.seats.items())
    return f"{progress.asked:,} answers, {progress.seconds_left:,.0f} s left: {seats}"


def _so_far(found: SeatProgress) -> str:
    if found.worst_result is None:
        return f"no loss within {plies(found.safe_plies)}"
    return "beatable" if found.worst_result < 0 else "no loss found"
