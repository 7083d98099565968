"""`noughts match`."""

import json
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, AsJson, BoardText, with_reading_options
from noughts.replication import published

_GAMES_IF_LARGE = 100
_GAMES_HELP = f"Games in all: {published.MATCH_GAMES:,}, or {_GAMES_IF_LARGE} on a large board."


@app.command()
@with_reading_options
def match(
    first: Annotated[str, typer.Argument(metavar="A", help=AGENT_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.", show_default=False)],
    games: Annotated[str | None, typer.Option(metavar="N", help=_GAMES_HELP)] = None,
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = str(published.SEED),
    as_json: AsJson = False,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play two agents against each other, with alternating seats."""
    from noughts.adapters.loading import load_pair
    from noughts.cli.show import playing_notes, show_stat_sheet
    from noughts.cli.waiting import status_line
    from noughts.fields import Games, Seed, checked
    from noughts.game.board import Board
    from noughts.game.size import is_enumerable
    from noughts.judging.matches import stat_sheet

    length, start = checked("--games", Games | None, games), checked("--seed", Seed, seed)
    a, b = load_pair(first, second, checked("board", Board | None, board), reading)
    if is_enumerable(a.board):
        a, b, length = a.tabulated(), b.tabulated(), length or published.MATCH_GAMES
    total = length or _GAMES_IF_LARGE
    with status_line() as show:
        sheet = stat_sheet(a, b, total, start, lambda done: show(f"{done:,} of {total:,} games"))
    sheet["notes"] = list(dict.fromkeys([*playing_notes(a), *playing_notes(b)]))
    if as_json:
        print(json.dumps(sheet, indent=2))
    else:
        show_stat_sheet(sheet)
