"""`noughts match`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, AsJson, BoardText, with_reading_options
from noughts.replication import published

_GAMES = f"Games for each pair: {published.MATCH_GAMES:,} where the odds are exact, or else 100."
_OPENINGS = "Open each pair of games with so many random moves: 4 on a large board, or else 0."


@app.command()
@with_reading_options
def match(
    agents: Annotated[
        list[str], typer.Argument(metavar="A B [C...]", help=AGENT_HELP, show_default=False)
    ],
    games: Annotated[str | None, typer.Option(metavar="N", help=_GAMES)] = None,
    openings: Annotated[str | None, typer.Option(metavar="PLIES", help=_OPENINGS)] = None,
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = str(published.SEED),
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the games as CSV.")
    ] = None,
    as_json: AsJson = False,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play agents against each other in both seats, rate them, and say which is better."""
    from noughts.api.matching import for_json, matched
    from noughts.cli.show import show_stat_sheet
    from noughts.cli.waiting import status_line

    with status_line() as show:
        sheet = matched(
            agents,
            reading,
            games=games,
            openings=openings,
            seed=seed,
            board=board,
            save=save,
            dashes="--",
            watch=lambda done, total: show(f"{done:,} of {total:,} games"),
        )
    if as_json:
        print(json.dumps(for_json(sheet), indent=2))
    else:
        show_stat_sheet(sheet)
