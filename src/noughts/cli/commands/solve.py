"""`noughts solve`."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.cli.options import BoardText

UNDECIDED = 4


@app.command()
def solve(
    typed: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POSITION]...",
            help="A board such as XO..X...., or the moves played, such as 4453 or 13,7. "
            "The default is the empty board.",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--positions", metavar="FILE", help="One position a line.")
    ] = None,
    board: BoardText = None,
    value_only: Annotated[
        bool, typer.Option("--value-only", help="Leave out the best moves, which is quicker.")
    ] = False,
    budget: Annotated[
        str | None, typer.Option(metavar="SECONDS", help="Give up on a position after so long.")
    ] = None,
    nodes: Annotated[
        str | None, typer.Option(metavar="N", help="Give up on a search after so many nodes.")
    ] = None,
) -> None:
    """Print the value and best moves of positions as CSV: position,value,best.

    The value is 1, 0 or -1 for the side to move. Exit code 4 means that a budget ran out.
    """
    from noughts.api.solving import Nodes, Seconds, solutions
    from noughts.fields import checked
    from noughts.game.board import STANDARD, Board
    from noughts.reading.positions import parse_positions, read_positions
    from noughts.support.wording import count

    game = checked("--board", Board | None, board) or STANDARD
    limits = checked("--budget", Seconds | None, budget), checked("--nodes", Nodes | None, nodes)
    sources = [parse_positions(typed or [""], game)] if typed or not file else []
    sources += [read_positions(file, game)] if file else []

    moves = [] if value_only else ["best", "best_columns"] if game.gravity else ["best"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["position", "value", *moves])
    undecided = 0
    for positions in sources:
        for found in solutions(positions, game, *limits, value_only):
            lists = [" ".join(map(str, getattr(found, name) or [])) for name in moves]
            writer.writerow([found.position, found.value, *lists])
            sys.stdout.flush()
            undecided += found.value is None or not all(lists)
    if undecided:
        print(
            f"The budget ran out on {count(undecided, 'position')}, and what is unknown is left "
            f"blank. Raise {'--budget' if budget else '--nodes'} to search further.",
            file=sys.stderr,
        )
        raise typer.Exit(UNDECIDED)
