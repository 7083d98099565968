"""`noughts grade`."""

import csv
import os
import sys
from contextlib import closing
from itertools import count
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import BoardText, Budget, with_reading_options
from noughts.cli.pages import HandoutFolder, HtmlFile
from noughts.support.wording import as_cell


@app.command()
@with_reading_options
def grade(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="The submissions.")],
    function: Annotated[
        str | None, typer.Option(metavar="NAME", help="The function or class in each .py file.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many at once (one for each core).")
    ] = None,
    board: BoardText = None,
    html: HtmlFile = None,
    handouts: HandoutFolder = None,
    budget: Budget = None,
    *,
    reading: Reading,
) -> None:
    """Judge many agents, and print a row of CSV for each: agent,verdict,caveat,...

    The verdict is unbeatable, beatable, undecided or error. Exits with 0 once all have a row.
    """
    from noughts.api.grading import COLUMNS, Graded, expanded, graded
    from noughts.api.solving import Seconds
    from noughts.cli.class_pages import ClassPages
    from noughts.fields import checked
    from noughts.game.board import Board

    shape, specs, done = checked("board", Board | None, board), expanded(files), count(1)
    seconds = checked("--budget", Seconds | None, budget)
    pages = ClassPages(specs, shape, html, handouts) if html or handouts else None

    def finished(result: Graded) -> None:
        sys.stderr.write(f"[{next(done)}/{len(specs)}] {result.spec}: {result.outcome}\n")

    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    table.writeheader()
    cores = jobs or os.cpu_count() or 1
    with closing(graded(specs, shape, reading, cores, function, finished, seconds)) as results:
        for result in results:
            table.writerow({key: as_cell(str(cell)) for key, cell in result.record().items()})
            sys.stdout.flush()
            if pages:
                pages.add(result)
    if pages:
        pages.finish()
