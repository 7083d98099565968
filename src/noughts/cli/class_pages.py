"""The pages of `noughts grade`: one for the class, and a handout for each student."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import mode

from noughts.api.grading import Graded
from noughts.cli.pages import write_page
from noughts.game.board import STANDARD, Board
from noughts.reporting.site.entries import Entry, failed_entry, judged_entry
from noughts.reporting.site.verdicts import agent_page, class_page
from noughts.support.errors import InputError
from noughts.support.seals import check_writable


class ClassPages:
    """The paths are checked at once. Results are packed as they come, so no agent is kept."""

    def __init__(
        self, specs: list[str], board: Board | None, html: Path | None, folder: Path | None
    ) -> None:
        self._board, self._html = board, html
        self._handouts = _handout_paths(folder, specs) if folder else []
        self._entries: list[Entry] = []
        if html and folder and html.absolute() in map(Path.absolute, [folder, *self._handouts]):
            raise InputError(f"--handouts needs {html}. Give --html another name.")
        for path in [html, *self._handouts]:
            if path:
                check_writable(path)

    def add(self, result: Graded) -> None:
        """Take the next result, in the order of the files."""
        if result.verdict is None:
            entry = failed_entry(result.spec, str(result.error))
        else:
            entry = judged_entry(replace(result.verdict, agent=result.spec), result.table)
        if self._handouts:
            path = self._handouts[len(self._entries)]
            write_page(path, agent_page(self._board_of([entry]), entry))
        self._entries.append(entry)

    def finish(self) -> None:
        if self._html:
            write_page(self._html, class_page(self._board_of(self._entries), self._entries))

    def _board_of(self, entries: list[Entry]) -> Board:
        """The one given, or else the one that most of them play on."""
        names = [entry.verdict.board for entry in entries if entry.verdict is not None]
        return self._board or Board.model_validate(mode(names or [STANDARD.name]))


def _handout_paths(folder: Path, specs: list[str]) -> list[Path]:
    """A file of its own for each agent, even where capitals don't tell files apart."""
    paths: dict[str, Path] = {}
    for spec in specs:
        stem = re.sub(r"\W+", "-", spec).strip("-")[-50:]
        while stem.casefold() in paths:
            stem = f"{stem}-{len(paths) + 1}"
        paths[stem.casefold()] = folder / f"{stem}.html"
    return list(paths.values())
