"""`noughts verify`."""

import json
from contextlib import suppress

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AgentName, AsJson, BoardText, Budget, with_reading_options
from noughts.cli.pages import HtmlFile, write_agent_page
from noughts.support.seals import check_writable

_EXIT_CODES = {True: 0, False: 1, None: 4}
_INTERRUPTED = 130


@app.command()
@with_reading_options
def verify(
    agent: AgentName,
    as_json: AsJson = False,
    board: BoardText = None,
    html: HtmlFile = None,
    budget: Budget = None,
    *,
    reading: Reading,
) -> None:
    """Prove an agent unbeatable, or show how to beat it.

    Exits with 0 if it is unbeatable, 1 if it can be beaten, 4 if that is undecided, and 2 on bad
    input.
    """
    from noughts.api.solving import Seconds
    from noughts.api.verifying import verified
    from noughts.cli.show import show_verdict
    from noughts.cli.waiting import following_proof
    from noughts.fields import checked
    from noughts.game.board import Board
    from noughts.judging.budgeted import Interrupted

    shape = checked("board", Board | None, board)
    seconds = checked("--budget", Seconds | None, budget)
    if html:
        check_writable(html)
    try:
        with following_proof(agent) as watch:
            verdict, loaded = verified(agent, shape, reading, seconds, watch=watch)
        code = _EXIT_CODES[verdict.unbeatable]
    except Interrupted as interruption:
        verdict, loaded, code = interruption.verdict, None, _INTERRUPTED
    with suppress(BrokenPipeError, SystemExit):  # rich exits with 1 if its reader has left
        if as_json:
            print(json.dumps(verdict.to_dict(), indent=2))
        else:
            show_verdict(verdict)
    if html:
        write_agent_page(html, Board.model_validate(verdict.board), verdict, loaded)
    raise typer.Exit(code)
