"""The pages of `noughts verify` and `noughts grade`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from noughts.core.game import Game
from noughts.reporting.site.entries import Entry, brief, clipped, failed_entry
from noughts.reporting.site.markup import fill
from noughts.reporting.site.page import page_html
from noughts.support.wording import count, percent, printable

_LONGEST_TITLE = 40  # characters of a name
_LONGEST_REMARK = 170
_HEADINGS = ["Score", "Mistake rate", "Blunders", "Missed wins", "Forfeits", "Loses at move"]


class Cell(NamedTuple):
    key: str = ""  # to sort by
    text: str = "–"


class Row(NamedTuple):
    """A line of the class's table."""

    entry: Entry
    remark: str
    figures: dict[str, Cell]  # by heading


def agent_page(board: Game, entry: Entry) -> str:
    assert entry.standing
    title = f"{clipped(entry.name, _LONGEST_TITLE)} {entry.standing.phrase}"
    return page_html("agent", title, board, [entry], [entry])


def failed_page(name: str, message: str) -> str:
    entry = failed_entry(name, printable(message))
    title = f"{clipped(entry.name, _LONGEST_TITLE)} couldn\u2019t be judged"
    return fill("failed", title=title, message=entry.about)


def class_page(board: Game, entries: list[Entry]) -> str:
    entries = _told_apart([_on_board(entry, board) for entry in entries])
    # The smallest come first, so that as many as possible can be played freely.
    by_size = sorted(entries, key=lambda entry: sum(map(len, entry.details)))
    tally = Counter(s.word for s in sorted(e.standing for e in entries if e.standing))
    return page_html(
        "class",
        f"A class of {count(len(entries), 'agent')}",
        board,
        entries,
        priority=[next((e for e in entries if e.verdict is not None), entries[0]), *by_size],
        headings=_HEADINGS,
        rows=[_row(entry) for entry in entries],
        tally="; ".join(f"{word} ({number:,})" for word, number in tally.items()),
    )


def _on_board(entry: Entry, board: Game) -> Entry:
    """A checkpoint brings its own board, and a page has only one."""
    if entry.verdict is None or entry.verdict.board == board.name:
        return entry
    return failed_entry(entry.id, f"It plays on {entry.verdict.board}, not on {board.name}.")


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Each needs an address of its own, even if two have one name."""
    by_id: dict[str, Entry] = {}
    for entry in entries:
        while entry.id in by_id:
            entry = replace(entry, id=f"{entry.id}+")
        by_id[entry.id] = entry
    return list(by_id.values())


def _row(entry: Entry) -> Row:
    if entry.verdict is None:
        return Row(entry, entry.error(_LONGEST_REMARK), dict.fromkeys(_HEADINGS, Cell()))
    seats = entry.verdict.seats
    kinds = ("blunders", "missed_wins", "forfeits")
    counts = [_total([getattr(found, kind) for found in seats.values()]) for kind in kinds]
    # A loss in a seat that every agent loses says nothing of this one.
    losses = [loss for seat, loss in entry.losses.items() if not seats[seat].is_lost_anyway]
    counts.append(min((len(loss["squares"]) for loss in losses if loss["winner"]), default=None))
    cells = [
        _share(entry.score, "{:.3f}".format),
        _share(entry.mistake_rate, percent),
        *(Cell() if number is None else Cell(str(number), f"{number:,}") for number in counts),
    ]
    remark = brief(" ".join(entry.caveats), _LONGEST_REMARK)
    return Row(entry, remark, dict(zip(_HEADINGS, cells, strict=True)))


def _share(share: float | None, text: Callable[[float], str]) -> Cell:
    return Cell() if share is None else Cell(f"{share:.6f}", text(share))


def _total(counts: list[int | None]) -> int | None:
    """None unless every seat was counted."""
    known = [number for number in counts if number is not None]
    return sum(known) if len(known) == len(counts) else None
