"""A line that says how a long proof or match is getting on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from noughts.judging.prover import Finding, Progress
from noughts.judging.sentences import plies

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
def following_proof(
    name: str,
) -> Iterator[tuple[Callable[[int], None], Callable[[Progress], None]]]:
    """Yields one function for the count of code's answers, and one for a budgeted proof."""
    with status_line() as show:
        proof = ""

        def progress(answers: int) -> None:
            if proof or answers:
                show(proof or f"Asking {name[-40:]}: {answers:,} answers so far")

        def watch(standing: Progress) -> None:
            nonlocal proof
            show(proof := _proof_status(standing))

        yield progress, watch


def _proof_status(progress: Progress) -> str:
    seats = "; ".join(f"as {seat}, {_so_far(found)}" for seat, found in progress.findings.items())
    return f"{progress.asked:,} answers, {progress.seconds_left:,.0f} s left: {seats}"


def _so_far(found: Finding) -> str:
    if found.worst_result is None:
        return f"no loss within {plies(found.safe_plies)}"
    return "beatable" if found.worst_result < 0 else "unbeatable"
