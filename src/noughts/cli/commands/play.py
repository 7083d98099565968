"""`noughts play`."""

from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AGENT_HELP, BoardText, with_reading_options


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
    from noughts.adapters.loading import load_agent
    from noughts.cli.play import play as play_against
    from noughts.fields import Seed, checked
    from noughts.game.board import Board
    from noughts.judging.sheets import playing_notes

    start = None if seed is None else checked("--seed", Seed, seed)
    agent = load_agent(opponent, checked("board", Board | None, board), reading)
    for note in playing_notes(agent):
        print(note)
    play_against(agent, start)
