"""Verdicts and stat sheets in the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from noughts.cli.boards import losing_game
from noughts.game.board import Board
from noughts.judging.verdict import SeatVerdict, Verdict
from noughts.reporting.stat_sheet import KEY, TextTable, sheet_tables
from noughts.support.wording import count, listed, percent


def plain_console() -> Console:
    """A console that prints names as they were typed, and leaves wrapping to the terminal."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def show_verdict(verdict: Verdict, board: Board) -> None:
    console = plain_console()
    seats = "" if len(verdict.seats) == 2 else f" as {listed(verdict.seats)}"
    outcome = "is unbeatable" if verdict.unbeatable else "can be beaten"
    flawless = " It never gives up value." if verdict.perfect else ""
    console.print(f"{verdict.agent} {outcome}{seats}.{flawless}", style=_style(verdict.unbeatable))
    if verdict.best_play != "draw":
        gets = "always gets" if verdict.secures_value else "can fall short of"
        console.print(
            f"On {board}, {verdict.best_play} with best play, so nobody is unbeatable in both "
            f"seats. This agent {gets} the game's value: what best play can force from its seat."
        )
    for note in verdict.notes:
        console.print(note)
    console.print(f"It knows {count(verdict.positions_known, 'position')}.")
    for seat, found in verdict.seats.items():
        _show_seat(console, seat, found, board, verdict.best_play != "draw")


def _show_seat(console: Console, seat: str, found: SeatVerdict, board: Board, won: bool) -> None:
    outcome = "unbeatable" if found.unbeatable else "beatable"
    if won:
        outcome += f"; {'secures' if found.secures_value else 'does not secure'} the game's value"
    console.print(f"\nAs {seat}: {outcome}", style=_style(found.secures_value))
    console.print(
        f"  Sub-optimal positions: {found.suboptimal:,} "
        f"({count(found.blunders, 'blunder')}, {count(found.missed_wins, 'missed win')})"
    )
    console.print(f"  Positions it can reach with no opinion: {found.no_opinion:,}")
    if found.losing_line:
        console.print(f"  Shortest loss: {' '.join(map(str, found.losing_line))}")
        if fatal := found.fatal_move:
            console.print(
                f"  Move {fatal.ply}, on square {fatal.square}, is fatal. "
                f"Square {listed(fatal.better, 'or')} was right."
            )
        console.print()
        for text in losing_game(found.losing_line, fatal, board, console.width - 2):
            console.print(f"  {text}".rstrip())
    rows = [
        [name, *(percent(share, 2) for share in (*odds, found.ceilings[name]))]
        for name, odds in found.odds.items()
    ]
    _show_table(console, TextTable("", ["against", "win", "draw", "loss", "ceiling on wins"], rows))


def show_stat_sheet(sheet: dict[str, Any]) -> None:
    console = plain_console()
    first, second = sheet["players"]
    title = f"{first} against {second}: {count(sheet['games'], 'game')}, seats alternating"
    console.print(title, style="bold")
    for note in sheet["notes"]:
        console.print(note)
    console.print(KEY)
    for table in sheet_tables(sheet):
        console.print(f"\n{table.title}", style="bold")
        _show_table(console, table)


def _show_table(console: Console, content: TextTable) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(content.header):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in content.rows:
        table.add_row(*row)
    console.print(Padding(table, (0, 0, 0, 2), expand=False), soft_wrap=False)


def _style(good: bool) -> str:
    return "bold green" if good else "bold red"
