"""`noughts solve`."""

import csv
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.cli.options import BoardText

UNDECIDED = 4
PATIENCE_SECONDS = 5
HINT = (
    "Still at work. The first run compiles the solver, and an opening on a large board can be out "
    "of reach. Ctrl-C stops it; --value-only is quicker, and --budget SECONDS sets a limit."
)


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
    from noughts.game.positions import parse_positions, read_positions
    from noughts.support.wording import count

    game = checked("--board", Board | None, board) or STANDARD
    limits = checked("--budget", Seconds | None, budget), checked("--nodes", Nodes | None, nodes)
    sources = [parse_positions(typed or [""], game)] if typed or not file else []
    sources += [read_positions(file, game)] if file else []

    shown = {"best": True, "best_columns": game.gravity, "undecided": any(limits)}
    moves = [name for name in shown if shown[name] and not value_only]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["position", "value", *moves])
    unfinished = 0
    with _hint_if_slow(wanted=sys.stderr.isatty() and not any(limits)):
        for found in chain(*(solutions(given, game, *limits, value_only) for given in sources)):
            squares = [" ".join(map(str, getattr(found, name))) for name in moves]
            writer.writerow([found.position, found.value, *squares])
            sys.stdout.flush()
            unfinished += found.value is None or bool(moves and found.undecided)
    if unfinished:
        raised = " or ".join(flag for flag, on in (("--budget", budget), ("--nodes", nodes)) if on)
        print(
            f"The budget ran out on {count(unfinished, 'position')}. "
            f"Raise {raised} to search further.",
            file=sys.stderr,
        )
        raise typer.Exit(UNDECIDED)


@contextmanager
def _hint_if_slow(wanted: bool) -> Iterator[None]:
    timer = threading.Timer(PATIENCE_SECONDS, print, [HINT], {"file": sys.stderr})
    if wanted:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
