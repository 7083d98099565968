"""The page's HTML, from a board and its entries."""

from collections.abc import Sequence
from typing import Any

from noughts.core.game import Game
from noughts.games.lines.board import Board
from noughts.reporting.site.entries import Entry, pack
from noughts.reporting.site.markup import fill
from noughts.support.errors import InputError

MOST_BYTES = 3_000_000


def page_html(
    template: str,
    title: str,
    board: Game,
    entries: list[Entry],
    priority: list[Entry],
    **values: Any,
) -> str:
    """The page opens on the first of `priority`, and gives out its room in that order."""
    data = {
        "board": _for_scripts(board),
        "opening": priority[0].id,
        "index": pack([entry.for_scripts() for entry in entries]),
    }

    def with_details(details: dict[str, str]) -> str:
        html = fill(
            template,
            title=title,
            board=board,
            has_networks=any(entry.network for entry in entries),
            entries=entries,
            opening=priority[0],
            data=data | {"details": [details.get(entry.id, "") for entry in entries]},
            **values,
        )
        return html.encode(errors="replace").decode()  # a user's message may hold half a character

    room = MOST_BYTES - 1 - len(with_details({}).encode())
    if room < 0:
        raise InputError(
            f"the verdicts of {len(entries):,} agents don't fit a page of 3 MB. Make two pages."
        )
    return with_details(_fitted(priority, room))


def _fitted(entries: Sequence[Entry], room: int) -> dict[str, str]:
    """By entry, the fullest details that fit. Each gets its briefest before any gets more."""
    chosen: dict[str, str] = {}
    for level in range(max(len(entry.details) for entry in entries)):
        for entry in entries:
            for details in entry.details[level : level + 1]:
                growth = len(details) - len(chosen.get(entry.id, ""))
                if growth <= room:
                    chosen[entry.id], room = details, room - growth
    return chosen


def _for_scripts(board: Game) -> dict[str, Any]:
    assert isinstance(board, Board)
    choices = board.columns if board.gravity else board.squares
    goal = f"Whoever makes {board.line} in a row {'loses' if board.misere else 'wins'}."
    return {
        "rows": board.rows,
        "columns": board.columns,
        "gravity": board.gravity,
        "misere": board.misere,
        "lines": [[square + 1 for square in line] for line in board.line_squares()],
        "digits": choices if choices <= 9 else 0,
        "rules": f"{goal} Marks drop down their column." if board.gravity else goal,
    }
