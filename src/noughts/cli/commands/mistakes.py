"""`noughts mistakes`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AgentName, BoardText, with_reading_options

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

    from noughts.api.verifying import reviewed
    from noughts.cli.waiting import following_proof
    from noughts.fields import checked
    from noughts.game.board import Board
    from noughts.game.positions import parse_positions, read_positions
    from noughts.judging.mistakes import header
    from noughts.support.wording import count, percent

    def wanted(shape: Board) -> "Boards":
        listed = [read_positions(positions, shape).boards] if positions else []
        return np.concatenate([parse_positions(at or [], shape).boards, *listed])

    shape = checked("board", Board | None, board)
    with following_proof(agent):
        found = reviewed(agent, shape, reading, wanted if at or positions else None)
    for caveat in found.caveats:
        print(caveat, file=sys.stderr)
    table = csv.DictWriter(sys.stdout, header(found.board), lineterminator="\n")
    table.writeheader()
    seen, wrong, lost = set[str](), set[str](), set[str]()
    for row in found.rows:
        table.writerow(row.record(found.board))
        if positions:
            sys.stdout.flush()  # the next may take the solver a while
            (seen if row.right else lost).add(row.board)
            wrong |= {row.board} if row.right and row.kind not in ("", "slow_win") else set()
    if seen:
        share, total = percent(len(wrong) / len(seen)), count(len(seen), "position")
        print(f"It may give up value in {len(wrong):,} of {total} ({share}).", file=sys.stderr)
    if lost:
        print(f"Not counted, as already lost: {count(len(lost), 'position')}.", file=sys.stderr)
