"""`noughts mistakes`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.cli.app import app
from noughts.cli.asking import showing_progress
from noughts.cli.options import AgentName, BoardText, with_reading_options
from noughts.reading.options import Reading

if TYPE_CHECKING:
    from noughts.support.arrays import Boards

_AT = "Say what it does in this position: a board such as XO..X...., or the moves played."


@app.command()
@with_reading_options
def mistakes(
    agent: AgentName,
    at: Annotated[list[str] | None, typer.Option(metavar="BOARD", help=_AT)] = None,
    positions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same for a file with one a line.")
    ] = None,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """List an agent's wrong moves as CSV: seat,board,played,right,kind,reached_by."""
    import numpy as np

    from noughts.fields import checked
    from noughts.game.board import Board
    from noughts.judging.mistakes import header
    from noughts.reading.positions import parse_positions, read_positions
    from noughts.reading.reviewing import reviewed

    def wanted(shape: Board) -> "Boards":
        listed = [read_positions(positions, shape).boards] if positions else []
        return np.concatenate([parse_positions(at or [], shape).boards, *listed])

    shape = checked("board", Board | None, board)
    with showing_progress(agent) as progress:
        found = reviewed(agent, shape, reading, wanted if at or positions else None, None, progress)
    for caveat in found.caveats:
        print(caveat, file=sys.stderr)
    table = csv.DictWriter(sys.stdout, header(found.board), lineterminator="\n")
    table.writeheader()
    table.writerows(row.record(found.board) for row in found.rows)
