"""A match's stat sheet as titled tables of text, for the terminal and for Markdown alike."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from noughts.support.wording import percent

Record = dict[str, Any]
KEY = "Each cell is a simulated count, then its share of the games, then (the exact share)."
_RESULTS = (("x_wins", "p_x"), ("draws", "p_draw"), ("o_wins", "p_o"))


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def sheet_tables(sheet: Record) -> list[TextTable]:
    seatings = sheet["seatings"]
    return [_results(sheet), _lengths(seatings), *map(_openings, seatings)]


def _results(sheet: Record) -> TextTable:
    (first, second), (as_x, as_o) = sheet["players"], sheet["seatings"]
    x, o = _tallies(as_x), _tallies(as_o)[::-1]
    weight = as_x["games"] / sheet["games"]
    both = [(n + m, weight * p + (1 - weight) * q) for (n, p), (m, q) in zip(x, o, strict=True)]
    rows = [
        [f"{first} is X", *_cells(x, as_x["games"])],
        [f"{first} is O", *_cells(o, as_o["games"])],
        ["overall", *_cells(both, sheet["games"])],
    ]
    return TextTable("Results", ["", f"{first} wins", "draws", f"{second} wins"], rows)


def _lengths(seatings: list[Record]) -> TextTable:
    columns = [{part["plies"]: part for part in seating["lengths"]} for seating in seatings]
    rows = [[str(plies)] for plies in sorted({plies for column in columns for plies in column})]
    for seating, column in zip(seatings, columns, strict=True):
        for row in rows:
            tallies = _tallies(column[int(row[0])]) if int(row[0]) in column else []
            total = sum(n for n, _ in tallies), sum(p for _, p in tallies)
            row += _cells([total], seating["games"])
    return TextTable("Game lengths", ["moves", *(f"{s['x']} is X" for s in seatings)], rows)


def _openings(seating: Record) -> TextTable:
    rows = []
    for part in seating["openings"]:
        chance = sum(p for _, p in _tallies(part))
        given_opening = [(n, p / chance) for n, p in _tallies(part)]
        rows.append([str(part["square"]), *_cells(given_opening, part["games"])])
    header = ["square", f"{seating['x']} wins", "draws", f"{seating['o']} wins"]
    return TextTable(f"By the opening square of {seating['x']}", header, rows)


def _tallies(part: Record) -> list[tuple[int, float]]:
    return [(part[games], part[exact]) for games, exact in _RESULTS]


def _cells(tallies: Iterable[tuple[int, float]], games: int) -> list[str]:
    return [f"{n:,} · {percent(n / games) if games else '–'} ({percent(p)})" for n, p in tallies]
