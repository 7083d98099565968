"""A verdict at a glance."""

from typing import NamedTuple

from noughts.judging.verdict import SeatVerdict, Verdict


class Standing(NamedTuple):
    rank: int  # for sorting, best first
    tone: str  # a class of the style sheet
    word: str
    phrase: str  # completes "It ..."


UNBEATABLE = Standing(1, "good", "unbeatable", "is unbeatable")
SECURE = Standing(1, "good", "secures the value", "secures the game's value")
UNDECIDED = Standing(2, "open", "undecided", "is undecided, and may be beatable")
SHORT = Standing(3, "bad", "falls short", "can fall short of the game's value")
BEATABLE = Standing(3, "bad", "beatable", "can be beaten")
ERROR = Standing(4, "error", "error", "couldn't be judged")


def is_won_game(verdict: Verdict) -> bool:
    """Whether best play loses for one seat, so that nobody is unbeatable in both."""
    return verdict.best_play in ("X wins", "O wins")


def standing_of(found: Verdict | SeatVerdict, won_game: bool) -> Standing:
    if won_game and found.secures_value is not None:
        return SECURE if found.secures_value else SHORT
    return {True: UNBEATABLE, False: BEATABLE, None: UNDECIDED}[found.unbeatable]


def overall(verdict: Verdict) -> Standing:
    """The standing in all its seats. Praise comes with its limits."""
    standing = standing_of(verdict, is_won_game(verdict))
    seat = f" as {next(iter(verdict.seats))}" if len(verdict.seats) == 1 else ""
    if standing.tone != "good":
        return standing
    doubt = ", with a caveat" if verdict.caveats else ""
    return standing._replace(word=standing.word + seat, phrase=standing.phrase + seat + doubt)
