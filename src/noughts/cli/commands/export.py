"""`noughts export`."""

import sys

from noughts.cli.app import app
from noughts.cli.options import AgentName, BoardText, with_reading_options
from noughts.reading.options import Reading


@app.command()
@with_reading_options
def export(agent: AgentName, board: BoardText = None, *, reading: Reading) -> None:
    """Print an agent's ratings as CSV: board,square,value."""
    from noughts.players.export import csv_lines
    from noughts.reading.names import load_agent

    sys.stdout.writelines(csv_lines(load_agent(agent, board, reading)))
