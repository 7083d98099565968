"""`noughts play`."""

from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, BoardText, with_reading_options
from noughts.reading.options import Reading


@app.command()
@with_reading_options
def play(
    opponent: Annotated[str, typer.Option(metavar="AGENT", help=AGENT_HELP)] = "random",
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Seeds the coin and the opponent.")
    ] = None,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play against an agent in the terminal."""
    from noughts.cli.play import play as play_against
    from noughts.fields import Seed, checked
    from noughts.players.live import as_live
    from noughts.reading.names import load_agent, playing_notes

    start = None if seed is None else checked("--seed", Seed, seed)
    agent = load_agent(opponent, board, reading)
    for note in playing_notes(agent):
        print(note)
    play_against(as_live(agent), start)
