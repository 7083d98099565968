"""Verdicts, stat sheets and the progress of a long proof or match, in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from time import monotonic
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from noughts.core.game import Game
from noughts.judging import sentences
from noughts.judging.drawing import losing_game
from noughts.judging.prover import Progress
from noughts.judging.seats import Findings, SeatVerdict
from noughts.judging.sentences import plies
from noughts.judging.verdict import Verdict
from noughts.reporting.stat_sheet import TextTable, key_to, ratings_table, sheet_tables
from noughts.support.heartbeat import listening
from noughts.support.wording import count, percent, printable

_STYLES = {True: "bold green", False: "bold red", None: "bold yellow"}
# It prints names as they were typed, and leaves wrapping to the terminal.
_plain_console = partial(Console, markup=False, emoji=False, highlight=False, soft_wrap=True)
_STARTING = "Starting. The first run compiles, which can take half a minute."
_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 5  # where there is no terminal to redraw


def show_verdict(verdict: Verdict) -> None:
    console, board = _plain_console(), verdict.game
    console.print(printable(verdict.headline), style=_STYLES[verdict.is_good])
    for caveat in verdict.caveats:
        console.print(caveat, style="bold yellow")
    console.print(printable(sentences.naming(board)))
    if verdict.is_won_game:
        console.print(
            f"In it {verdict.best_play} with best play, so nobody is unbeatable in both seats. The "
            "game's value is what best play can force from a seat."
        )
    for note in verdict.notes:
        console.print(note)
    if verdict.positions_known is not None:
        console.print(f"It knows {count(verdict.positions_known, 'position')}.")
    for seat, found in verdict.seats.items():
        outcome = sentences.seat_outcome(found)
        console.print(f"\nAs {seat}: {outcome}", style=_STYLES[found.is_good])
        _show_seat(console, found, board)


def _show_seat(console: Console, found: SeatVerdict, board: Game) -> None:
    for text in [*sentences.counts(found), *sentences.loss(found, board)]:
        console.print(printable(f"  {text}"))
    if found.losing_line is not None:
        console.print()
        for text in losing_game(found, board, console.width - 2):
            console.print(f"  {text}".rstrip())
    header, rows = ["against", "win", "draw", "loss"], []
    for name, odds in found.odds.items():
        ceiling = [found.ceilings[name]] if found.ceilings else []
        rows.append([name, *(percent(share, 2) for share in (*odds, *ceiling))])
    if rows:
        _show_table(console, TextTable("", header + ["ceiling on wins"] * len(ceiling), rows))


def show_stat_sheet(sheet: dict[str, Any]) -> None:
    console, players = _plain_console(), sheet["players"]
    who = " against ".join(players) if len(players) == 2 else f"{len(players)} agents"
    console.print(f"{who}: {count(sheet['games'], 'game')}, seats alternating", style="bold")
    for note in sheet["notes"]:
        console.print(note)
    console.print(key_to(sheet))
    for table in [*sheet_tables(sheet), ratings_table(sheet)]:
        console.print(f"\n{table.title}", style="bold")
        _show_table(console, table)
    console.print(f"\n{sheet['sentence']}", style="bold")


def _show_table(console: Console, content: TextTable) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(content.header):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in content.rows:
        table.add_row(*row)
    console.print(Padding(table, (0, 0, 0, 2), expand=False), soft_wrap=False)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yields the function that sets its text. It goes to standard error."""
    console, start = Console(stderr=True, soft_wrap=True), monotonic()
    latest, due = _STARTING, start + _SECONDS_BETWEEN_LINES

    def show(text: str) -> None:
        nonlocal latest, due
        latest = text
        if monotonic() >= due and not console.is_terminal:
            console.print(Text(text))
            due = monotonic() + _SECONDS_BETWEEN_LINES

    def line() -> Text | Group:
        return Text(latest) if monotonic() - start > _QUIET_SECONDS else Group()

    live = Live(console=console, transient=True, redirect_stdout=False, get_renderable=line)
    with live if console.is_terminal else nullcontext():
        yield show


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


def _so_far(found: Findings) -> str:
    if found.worst_result is None:
        return f"no loss within {plies(found.safe_plies or 0)}"
    return "beatable" if found.worst_result < 0 else "no loss found"
