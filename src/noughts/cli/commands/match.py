"""`noughts match`."""

import json
from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, AsJson, BoardText, with_reading_options
from noughts.reading.options import Reading
from noughts.replication import published


@app.command()
@with_reading_options
def match(
    first: Annotated[str, typer.Argument(metavar="A", help=AGENT_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.", show_default=False)],
    games: Annotated[str, typer.Option(metavar="N", help="Games in all.")] = str(
        published.MATCH_GAMES
    ),
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = str(published.SEED),
    as_json: AsJson = False,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play two agents against each other, with alternating seats."""
    from noughts.cli.show import show_stat_sheet
    from noughts.fields import Games, Seed, checked
    from noughts.judging.matches import stat_sheet
    from noughts.reading.names import load_pair, playing_notes

    length, start = checked("--games", Games, games), checked("--seed", Seed, seed)
    agents = load_pair(first, second, board, reading)
    notes = [note for agent in agents for note in playing_notes(agent)]
    sheet = stat_sheet(*agents, length, start) | {"notes": list(dict.fromkeys(notes))}
    if as_json:
        print(json.dumps(sheet, indent=2))
    else:
        show_stat_sheet(sheet)
