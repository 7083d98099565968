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
SECURE = Standing(1, "good", "secures the value", "secures the game\u2019s value")
LOST_SEAT = Standing(2, "moot", "beatable, like any agent", "can be beaten, like any agent")
UNDECIDED = Standing(2, "open", "undecided", "is undecided, and may be beatable")
SHORT = Standing(3, "bad", "falls short", "can fall short of the game\u2019s value")
BEATABLE = Standing(3, "bad", "beatable", "can be beaten")
ERROR = Standing(4, "error", "error", "couldn\u2019t be judged")


def standing_of(found: Verdict | SeatVerdict, verdict: Verdict) -> Standing:
    if isinstance(found, SeatVerdict) and found.is_lost_anyway and found.unbeatable is False:
        return LOST_SEAT  # to lose there secures the game's value, which is no praise
    good, bad = (SECURE, SHORT) if verdict.is_won_game else (UNBEATABLE, BEATABLE)
    return {True: good, False: bad, None: UNDECIDED}[found.is_good]


def overall(verdict: Verdict) -> Standing:
    """The standing in all its seats. Praise comes with its limits."""
    (name, found), *others = verdict.seats.items()
    standing = standing_of(verdict if others else found, verdict)
    if standing.tone != "good":
        return standing
    seat = "" if others else f" as {name}"
    doubt = ", with a caveat" if verdict.caveats else ""
    return standing._replace(word=standing.word + seat, phrase=standing.phrase + seat + doubt)
