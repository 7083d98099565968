"""Verdicts and stat sheets in the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from noughts.cli.boards import losing_game
from noughts.game.board import Board
from noughts.judging import sentences
from noughts.judging.verdict import SeatVerdict, Verdict
from noughts.reporting import sampled_sheet
from noughts.reporting.stat_sheet import KEY, TextTable, sheet_tables
from noughts.support.wording import count, percent

_STYLES = {True: "bold green", False: "bold red", None: "bold yellow"}


def plain_console() -> Console:
    """A console that prints names as they were typed, and leaves wrapping to the terminal."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def show_verdict(verdict: Verdict) -> None:
    console, board = plain_console(), Board.model_validate(verdict.board)
    console.print(sentences.headline(verdict), style=_STYLES[sentences.is_good(verdict, verdict)])
    for caveat in verdict.caveats:
        console.print(caveat, style="bold yellow")
    if sentences.is_won_game(verdict):
        console.print(
            f"On {board}, {verdict.best_play} with best play, so nobody is unbeatable in both "
            "seats. The game's value is what best play can force from a seat."
        )
    for note in verdict.notes:
        console.print(note)
    if verdict.positions_known is not None:
        console.print(f"It knows {count(verdict.positions_known, 'position')}.")
    for seat, found in verdict.seats.items():
        outcome = sentences.seat_outcome(found, verdict)
        console.print(f"\nAs {seat}: {outcome}", style=_STYLES[sentences.is_good(found, verdict)])
        _show_seat(console, found, board)


def _show_seat(console: Console, found: SeatVerdict, board: Board) -> None:
    for text in [*sentences.counts(found), *sentences.loss(found, board)]:
        console.print(f"  {text}")
    if found.losing_line is not None:
        console.print()
        for text in losing_game(found.losing_line, found.fatal_move, board, console.width - 2):
            console.print(f"  {text}".rstrip())
    header, rows = ["against", "win", "draw", "loss"], []
    for name, odds in found.odds.items():
        ceiling = [found.ceilings[name]] if found.ceilings else []
        rows.append([name, *(percent(share, 2) for share in (*odds, *ceiling))])
    if rows:
        _show_table(console, TextTable("", header + ["ceiling on wins"] * len(ceiling), rows))


def show_stat_sheet(sheet: dict[str, Any]) -> None:
    console = plain_console()
    first, second = sheet["players"]
    title = f"{first} against {second}: {count(sheet['games'], 'game')}, seats alternating"
    console.print(title, style="bold")
    for note in sheet["notes"]:
        console.print(note)
    is_exact = sheet["seatings"][0]["p_x"] is not None
    console.print(KEY if is_exact else sampled_sheet.KEY)
    for table in sheet_tables(sheet) if is_exact else sampled_sheet.sampled_tables(sheet):
        console.print(f"\n{table.title}", style="bold")
        _show_table(console, table)


def _show_table(console: Console, content: TextTable) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(content.header):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in content.rows:
        table.add_row(*row)
    console.print(Padding(table, (0, 0, 0, 2), expand=False), soft_wrap=False)
