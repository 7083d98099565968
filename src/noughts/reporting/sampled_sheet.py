"""The stat sheet of a match whose exact odds are out of reach: estimates, with intervals."""

from noughts.reporting.intervals import wilson
from noughts.reporting.stat_sheet import Record, TextTable
from noughts.support.wording import percent

KEY = (
    "This game is too large for exact odds. Each cell is a count of games, then its share, which "
    "is an estimate, then (Wilson's 95% interval)."
)
_RESULTS = ("x_wins", "draws", "o_wins")


def sampled_tables(sheet: Record) -> list[TextTable]:
    (first, second), (as_x, as_o) = sheet["players"], sheet["seatings"]
    x, o = _counts(as_x), _counts(as_o)[::-1]
    rows = [
        [f"{first} is X", *_cells(x)],
        [f"{first} is O", *_cells(o)],
        ["overall", *_cells([a + b for a, b in zip(x, o, strict=True)])],
    ]
    results = TextTable("Results", ["", f"{first} wins", "draws", f"{second} wins"], rows)
    return [results, *(_openings(seating) for seating in (as_x, as_o) if seating["openings"])]


def _openings(seating: Record) -> TextTable:
    unit = "column" if "column" in seating["openings"][0] else "square"
    rows = [[str(part[unit]), *_cells(_counts(part))] for part in seating["openings"]]
    header = [unit, f"{seating['x']} wins", "draws", f"{seating['o']} wins"]
    return TextTable(f"By the opening {unit} of {seating['x']}", header, rows)


def _counts(part: Record) -> list[int]:
    return [part[result] for result in _RESULTS]


def _cells(counts: list[int]) -> list[str]:
    games = sum(counts)
    if not games:
        return ["–"] * len(counts)
    return [
        f"{n:,} · {percent(n / games, 0)} ({low:.0%}–{high:.0%})"
        for n, low, high in zip(counts, *wilson(counts, games), strict=True)
    ]
