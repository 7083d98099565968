"""`noughts verify`."""

import json
from contextlib import suppress

import typer

from noughts.cli.app import app
from noughts.cli.asking import showing_progress
from noughts.cli.options import AgentName, AsJson, BoardText, with_reading_options
from noughts.cli.pages import HtmlFile, check_page, write_agent_page
from noughts.reading.options import Reading


@app.command()
@with_reading_options
def verify(
    agent: AgentName,
    as_json: AsJson = False,
    board: BoardText = None,
    html: HtmlFile = None,
    *,
    reading: Reading,
) -> None:
    """Prove an agent unbeatable, or show how to beat it.

    Exits with 0 if it is unbeatable, 1 if it can be beaten, and 2 on bad input.
    """
    from noughts.cli.show import show_verdict
    from noughts.judging.verdict import judge
    from noughts.reading.names import load_agent

    if html:
        check_page(html, [agent])
    with showing_progress(agent) as progress:
        loaded = load_agent(agent, board, reading, progress=progress)
    verdict = judge(loaded)
    with suppress(BrokenPipeError, SystemExit):  # rich exits with 1 if its reader has left
        if as_json:
            print(json.dumps(verdict.to_dict(), indent=2))
        else:
            show_verdict(verdict)
    if html:
        write_agent_page(html, loaded.graph.board, verdict, loaded)
    raise typer.Exit(0 if verdict.unbeatable else 1)
