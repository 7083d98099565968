"""The --html option: where a page may be written, and writing it."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.support.errors import InputError

if TYPE_CHECKING:
    from noughts.agents.agent import TableAgent
    from noughts.game.board import Board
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

_PAGE_START = b"<!doctype html>"


def check_page(path: Path, specs: Iterable[str]) -> None:
    """Refuse, before any work, a path that can't be written or that holds something of value."""
    with _writing(path):
        if path.exists():
            _check_replaceable(path, specs)
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def _check_replaceable(path: Path, specs: Iterable[str]) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Name one, such as verdict.html.")
    is_input = any(_is_source(path, spec) for spec in specs)
    # An agent may read files that we can't know of, so only a page is ever replaced.
    with path.open("rb") as file:
        start = file.read(len(_PAGE_START))
    is_page = path.suffix.lower() in (".html", ".htm") or start in (b"", _PAGE_START)
    if is_input or not is_page:
        what = "an agent to judge" if is_input else "not a page"
        raise InputError(f"won't write over {path}, which is {what}. Give the page another name.")
    if not os.access(path, os.W_OK):
        raise InputError(f"can't write {path}: it is read-only. Choose another path.")


def _is_source(path: Path, spec: str) -> bool:
    from noughts.adapters.names import parse

    with suppress(InputError, OSError):  # an agent needn't be a file
        return any(map(path.samefile, parse(spec).files))
    return False


def write_page(path: Path, html: str) -> None:
    from noughts.support.files import write_text

    with _writing(path):
        write_text(path, html)


def write_agent_page(
    path: Path, board: "Board", verdict: "Verdict", agent: "TableAgent | None"
) -> None:
    """`agent` is None where the game wasn't enumerated."""
    from noughts.reporting.site.entries import judged_entry
    from noughts.reporting.site.verdicts import agent_page

    write_page(path, agent_page(board, judged_entry(verdict, agent)))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"can't write {str(path)[:200]}: {error.strerror}. Choose another path."
        ) from None
