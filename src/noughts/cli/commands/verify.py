"""`noughts verify`."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AgentName, AsJson, BoardText, Budget, with_reading_options
from noughts.cli.pages import HtmlFile, write_agent_page
from noughts.support.seals import renewing

_EXIT_CODES = {True: 0, False: 1, None: 4}
_INTERRUPTED = 130
_CERTIFICATE = "Write the strategy that was proved, for checker.py. End it in .gz to compress it."


@app.command()
@with_reading_options
def verify(
    agent: AgentName,
    as_json: AsJson = False,
    board: BoardText = None,
    html: HtmlFile = None,
    budget: Budget = None,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help=_CERTIFICATE)] = None,
    *,
    reading: Reading,
) -> None:
    """Prove an agent unbeatable, or show how to beat it.

    Exits with 0 if it is unbeatable, 1 if it can be beaten, 4 if that is undecided, and 2 on bad
    input.
    """
    from noughts.api.solving import Seconds
    from noughts.api.verifying import Verified, verified
    from noughts.cli.show import show_verdict
    from noughts.cli.waiting import following_proof
    from noughts.fields import checked
    from noughts.game.board import Board
    from noughts.judging.budgeted import Interrupted
    from noughts.judging.certificate import write_certificate

    shape = checked("board", Board | None, board)
    seconds = checked("--budget", Seconds | None, budget)
    with renewing(html, certificate):
        try:
            with following_proof(agent) as watch:
                found = verified(agent, shape, reading, seconds, watch=watch)
            code = _EXIT_CODES[found.verdict.unbeatable]
        except Interrupted as interruption:
            found, code = Verified(interruption.verdict, None), _INTERRUPTED
        verdict = found.verdict
        with suppress(BrokenPipeError, SystemExit):  # rich exits with 1 if its reader has left
            if as_json:
                print(json.dumps(verdict.to_dict(), indent=2))
            else:
                show_verdict(verdict)
        if html:
            write_agent_page(html, Board.model_validate(verdict.board), verdict, found.table)
        if certificate:
            seats = write_certificate(certificate, found.agent, verdict) if found.agent else []
            said = f"{certificate} holds the proof as {' and as '.join(seats)}."
            print(
                said if seats else "No seat was proved, so no certificate was written.",
                file=sys.stderr,
            )
    raise typer.Exit(code)
