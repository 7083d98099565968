"""A verdict at a glance."""

from typing import NamedTuple

from noughts.judging.seats import SeatVerdict
from noughts.judging.verdict import Verdict


class Standing(NamedTuple):
    rank: int  # for sorting, best first
    tone: str  # a class of the style sheet
    word: str
    phrase: str  # completes "It ..."


UNBEATABLE = Standing(1, "good", "unbeatable", "is unbeatable")
ALWAYS_WINS = Standing(1, "good", "unbeatable, always wins", "always wins")
LOST_SEAT = Standing(2, "moot", "beatable, like any agent", "can be beaten, like any agent")
UNDECIDED = Standing(2, "open", "undecided", "is undecided, and may be beatable")
MAY_DRAW = Standing(
    3, "bad", "unbeatable, but may only draw", "is unbeatable, but can let a forced win slip"
)
BEATABLE = Standing(4, "bad", "beatable", "can be beaten")
ERROR = Standing(5, "error", "error", "couldn\u2019t be judged")


def standing_of(found: SeatVerdict) -> Standing:
    """Its word starts with the verdict that the tables give."""
    if found.unbeatable is None:
        return UNDECIDED
    if not found.unbeatable:
        return LOST_SEAT if found.is_lost_anyway else BEATABLE
    if found.game_value == 1:
        return ALWAYS_WINS if found.secures_value else MAY_DRAW
    return UNBEATABLE


def overall(verdict: Verdict) -> Standing:
    """The standing in all its seats. Praise comes with its limits."""
    seats = {name: standing_of(found) for name, found in verdict.seats.items()}
    lost = [name for name, found in verdict.seats.items() if found.is_lost_anyway]
    name = max(seats, key=lambda name: (name not in lost, seats[name].rank))
    standing = seats[name]
    doubt = ", with a caveat" if verdict.caveats and standing.tone == "good" else ""
    if lost and name not in lost:
        return _beside_lost_seat(standing, name, seats[lost[0]], lost[0], doubt)
    seat = f" as {name}" if len(seats) == 1 and standing.tone == "good" else ""
    return standing._replace(word=standing.word + seat, phrase=standing.phrase + seat + doubt)


def _beside_lost_seat(won: Standing, seat: str, lost: Standing, other: str, doubt: str) -> Standing:
    """The seat that best play wins sets the tone, as the other is the same for every agent."""
    if won == BEATABLE:
        return won._replace(
            word=f"beatable, even as {seat}", phrase=f"can be beaten, even as {seat}"
        )
    deed = {ALWAYS_WINS: "always wins", MAY_DRAW: "may only draw", UNDECIDED: "is undecided"}[won]
    word, rest = ("beatable", "can be beaten") if lost == LOST_SEAT else ("undecided", "can lose")
    return won._replace(
        word=f"{word} as {other}, {deed} as {seat}",
        phrase=f"{deed} as {seat}{doubt}, and like any agent {rest} as {other}",
    )
