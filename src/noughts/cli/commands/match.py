"""`noughts match`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, AsJson, BoardText, with_reading_options
from noughts.replication import published

if TYPE_CHECKING:
    from noughts.game.board import Board

_GAMES_IF_LARGE = 100
_GAMES_HELP = f"Games in all: {published.MATCH_GAMES:,}, or {_GAMES_IF_LARGE} if too large to list."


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
    from noughts.cli.show import show_stat_sheet
    from noughts.fields import Games, Seed, checked
    from noughts.game.board import Board
    from noughts.game.size import is_listable

    length, start = checked("--games", Games | None, games), checked("--seed", Seed, seed)
    shape = checked("board", Board | None, board)
    if shape is None or is_listable(shape):
        sheet = _listed(first, second, shape, reading, length or published.MATCH_GAMES, start)
    else:
        sheet = _live(first, second, shape, reading, length or _GAMES_IF_LARGE, start)
    sheet["notes"] = list(dict.fromkeys(sheet["notes"]))
    if as_json:
        print(json.dumps(sheet, indent=2))
    else:
        show_stat_sheet(sheet)


def _listed(
    first: str, second: str, board: "Board | None", reading: Reading, games: int, seed: int
) -> dict[str, Any]:
    from noughts.adapters.loading import load_pair, playing_notes
    from noughts.agents.live import as_live
    from noughts.judging.matches import stat_sheet

    agents = load_pair(first, second, board, reading)
    notes = [note for agent in agents for note in playing_notes(as_live(agent))]
    return stat_sheet(*agents, games, seed) | {"notes": notes}


def _live(
    first: str, second: str, board: "Board", reading: Reading, games: int, seed: int
) -> dict[str, Any]:
    from noughts.adapters.live import opened_live
    from noughts.adapters.loading import pair_readings, playing_notes
    from noughts.cli.waiting import status_line
    from noughts.judging.large.matches import stat_sheet

    readings = pair_readings(first, second, reading)
    with (
        opened_live(first, board, readings[0]) as a,
        opened_live(second, board, readings[1]) as b,
        status_line() as show,
    ):
        sheet = stat_sheet(a, b, games, seed, lambda done: show(f"{done:,} of {games:,} games"))
        return sheet | {"notes": [*playing_notes(a), *playing_notes(b)]}
