"""Numbers and lists as they read in a sentence."""

import re
from collections.abc import Iterable


def percent(share: float, places: int = 1) -> str:
    """Rounding never turns a rare event into an impossible one, or a likely into a sure one."""
    text, step = f"{share:.{places}%}", 10.0**-places
    if round(share, 14) in (0, 1):
        return f"{share:.0%}"
    if float(text[:-1]) == 0:
        return f"<{step:.{places}f}%"
    return f">{100 - step:.{places}f}%" if float(text[:-1]) == 100 else text


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def short(number: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"


def listed(items: Iterable[object], joint: str = "and") -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} {joint} {last}" if most else last


def printable(text: str) -> str:
    """Text that a terminal, HTML and an address all carry unchanged."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)


def as_cell(text: str) -> str:
    """For CSV: what a spreadsheet would take for a formula gets a leading quote."""
    return re.sub(r"^(\s*'*[=+\-@])", r"'\1", text)


def from_cell(text: str) -> str:
    return re.sub(r"^'(\s*'*[=+\-@])", r"\1", text)
