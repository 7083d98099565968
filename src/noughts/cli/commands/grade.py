"""`noughts grade`."""

import csv
import json
import os
import sys
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import AsJson, BoardText, Budget, app, with_reading_options
from noughts.cli.pages import HandoutFolder, HtmlFile
from noughts.support.errors import InputError
from noughts.support.seals import SEAL, renewing, write_sealed
from noughts.support.wording import printable

_FILES = "A folder with a folder or a file for each student, or the submissions one by one."
_JUNIT = "Also write a JUnit report, in which only an unbeatable agent passes."


@app.command()
@with_reading_options
def grade(
    files: Annotated[list[str], typer.Argument(metavar="FOLDER|FILE...", help=_FILES)],
    function: Annotated[
        str | None, typer.Option(metavar="NAME", help="The function or class in each .py file.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many at once (one for each core).")
    ] = None,
    board: BoardText = None,
    html: HtmlFile = None,
    handouts: HandoutFolder = None,
    as_json: AsJson = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help=_JUNIT)] = None,
    budget: Budget = None,
    *,
    reading: Reading,
) -> None:
    """Judge a class, and print a row of CSV for each student: agent,verdict,caveat,...

    The verdict is unbeatable, beatable, undecided or error. Exits with 0 once all have a row.
    """
    from noughts.adapters.submissions import namesakes, submissions
    from noughts.api.grading import graded
    from noughts.api.solving import Seconds
    from noughts.cli.class_pages import ClassPages
    from noughts.fields import checked
    from noughts.games.catalog import game_of
    from noughts.reporting import gradebook

    shape, done = game_of(board), count(1)
    seconds = checked("--budget", Seconds | None, budget)
    outputs = [path for path in (html, handouts, junit) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--html, --handouts and --junit can't share a path. Give another name.")

    def finished(result: gradebook.Graded) -> None:
        student = printable(result.student)
        sys.stderr.write(f"[{next(done)}/{len(handed_in)}] {student}: {result.outcome}\n")

    with renewing(html, junit), ExitStack() as stack:
        handed_in = submissions(files, function, [*outputs, Path("/dev/stdout")])
        if doubt := namesakes(handed_in):
            if handouts:
                raise InputError(doubt)
            sys.stderr.write(f"{printable(doubt)}\n")
        pages = ClassPages(handed_in, shape, html, handouts) if html or handouts else None
        stack.enter_context(renewing(*dict.fromkeys(pages.handouts if pages else [])))
        table, rows = csv.writer(sys.stdout, lineterminator="\n"), []
        if not as_json:
            table.writerow(gradebook.COLUMNS)
        cores = jobs or os.cpu_count() or 1
        with closing(
            graded(handed_in, shape, reading, cores, function, finished, seconds)
        ) as results:
            for result in results:
                row = gradebook.record(result)
                rows.append(row | {"passed": result.passes, "feedback": gradebook.feedback(result)})
                if not as_json:
                    table.writerow(map(gradebook.csv_cell, row.values()))
                    sys.stdout.flush()
                if pages:
                    pages.add(result)
        if as_json:
            print(json.dumps(rows, indent=2))
        if junit:
            write_sealed(junit, f"{gradebook.junit(rows)}\n<!-- {SEAL} -->\n".encode())
        if pages:
            pages.finish()
