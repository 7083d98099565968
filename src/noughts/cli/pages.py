"""Writing pages: one for an agent, one for a class, and a handout for each student."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.support.seals import SEAL, write_sealed

if TYPE_CHECKING:
    from noughts.agents.agent import TableAgent
    from noughts.judging.verdict import Verdict

HtmlFile = Annotated[
    Path | None,
    typer.Option("--html", metavar="FILE", help="Also write a page to play on and to send."),
]
HandoutFolder = Annotated[
    Path | None,
    typer.Option(
        "--handouts", metavar="FOLDER", help="Write each agent a page with nothing of the others."
    ),
]


def write_page(path: Path, html: str) -> None:
    write_sealed(path, f"{html}<!-- {SEAL} -->\n".encode())


def write_agent_page(path: Path, verdict: "Verdict", agent: "TableAgent | None") -> None:
    """`agent` is None where the game wasn't enumerated."""
    from noughts.reporting.site.page import agent_page, judged_entry

    write_page(path, agent_page(verdict.game, judged_entry(verdict, agent)))
