"""One opponent on the page. An entry is complete: it needs no agent and no other entry."""

import json
from dataclasses import dataclass, field
from itertools import islice
from textwrap import shorten
from typing import Any

import numpy as np
from markupsafe import Markup

from noughts.agents.agent import TableAgent
from noughts.core.odds import Odds
from noughts.judging import sentences
from noughts.judging.mistakes import mistakes
from noughts.judging.verdict import Verdict
from noughts.reporting.site.markup import deflated, fill
from noughts.reporting.site.replays import OTHER, mistake_rows, seat_replay
from noughts.reporting.site.standing import ERROR, Standing, overall, standing_of
from noughts.reporting.site.tree import Tree, agent_tree
from noughts.support.wording import printable

_FEW_MISTAKES = 24
_LONGEST_MESSAGE = 2_000
_LONGEST_STATUS = 110
_REMEMBERS = (
    "It goes by the order of earlier moves. Free play here doesn't: it draws among the moves that "
    "the agent makes in a position after any order."
)


@dataclass(frozen=True)
class Entry:
    id: str  # in the address
    name: str
    about: str = ""  # how it plays, or why it couldn't be judged
    standing: Standing | None = None  # None for a second person
    verdict: Verdict | None = None
    losses: dict[str, dict[str, Any]] = field(default_factory=dict)  # by the agent's seat
    odds: dict[str, Odds] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    score: float | None = None  # these two are measured for a class
    mistake_rate: float | None = None
    # Packs of its free play and mistakes, each fuller than the last. A page takes one that fits.
    details: list[str] = field(default_factory=list, repr=False)
    network: dict[str, Any] | None = None  # on a large board, where to find its weights

    @property
    def seats(self) -> dict[str, Standing]:
        """With the seat in which it does worst first, and one that every agent loses last."""
        seats = {} if self.verdict is None else self.verdict.seats
        standings = {seat: standing_of(found) for seat, found in seats.items()}
        order = sorted(seats, key=lambda s: (seats[s].is_lost_anyway, -standings[s].rank, s))
        return {seat: standings[seat] for seat in order}

    @property
    def gist(self) -> str:
        """Its verdict where there is little room. That leaves out a seat that every agent loses."""
        if self.verdict is None or not self.verdict.is_won_game:
            return self.standing.word if self.standing else ""
        seat, standing = next(iter(self.seats.items()))
        return f"as {seat}: {standing.word}"

    @property
    def caveats(self) -> list[str]:
        return [] if self.verdict is None else self.verdict.caveats

    def error(self, width: int) -> str:
        """The start of why it couldn't be judged, or nothing if it could."""
        return brief(self.about.partition("\n")[0], width) if self.standing == ERROR else ""

    def card(self) -> Markup:
        board = self.verdict is not None and self.verdict.game
        return Markup(fill("card", entry=self, board=board, sentences=sentences))

    def for_scripts(self) -> dict[str, Any]:
        found = [] if self.verdict is None else self.verdict.seats.values()
        return {
            "id": self.id,
            "card": self.card(),
            "people": self.standing is None,
            "error": self.error(_LONGEST_STATUS),
            "faulty": any(seat.suboptimal or seat.slow_wins for seat in found),
            "seats": [OTHER[seat] for seat in self.seats] or ["X"],
            "losses": [self.losses[seat] for seat in self.seats if seat in self.losses],
            "network": self.network,
        }


def judged_entry(
    verdict: Verdict,
    agent: TableAgent | None,
    *,
    name: str = "",
    about: str = "",
    odds: dict[str, Odds] | None = None,
    with_ratings: bool = False,
    most_mistakes: int = 20_000,
) -> Entry:
    """`agent` is None where the game wasn't enumerated. The odds default to the verdict's."""
    replays = {seat: seat_replay(seat, found, agent) for seat, found in verdict.seats.items()}
    return Entry(
        id=printable(verdict.agent),
        name=name or printable(verdict.agent),
        about=about,
        standing=overall(verdict),
        verdict=verdict,
        losses={seat: replay for seat, replay in replays.items() if replay},
        odds=_mean_odds(verdict) if odds is None else odds,
        notes=[*verdict.notes, _REMEMBERS] if agent and agent.histories else verdict.notes,
        details=_details(agent, with_ratings, most_mistakes) if agent else [],
    )


def failed_entry(name: str, error: str) -> Entry:
    return Entry(printable(name), printable(name), clipped(error, _LONGEST_MESSAGE), ERROR)


def people_entry() -> Entry:
    about = "Take turns on the same board. X moves first, and the score is kept by mark."
    return Entry("person", "A second person", about)


def _mean_odds(verdict: Verdict) -> dict[str, Odds]:
    seats = list(verdict.seats.values())
    return {
        opponent: Odds(*np.mean([seat.odds[opponent] for seat in seats], axis=0).tolist())
        for opponent in seats[0].odds
        if all(opponent in seat.odds for seat in seats)
    }


def _details(agent: TableAgent, with_ratings: bool, most_mistakes: int) -> list[str]:
    found = list(islice(mistakes(agent), most_mistakes + 1))
    rows = mistake_rows(agent, found[:most_mistakes])
    return [
        _pack_details(None, rows[:_FEW_MISTAKES], len(found) <= _FEW_MISTAKES),
        _pack_details(agent_tree(agent, with_ratings), rows, len(found) <= most_mistakes),
    ]


def _pack_details(tree: Tree | None, rows: list[list[Any]], complete: bool) -> str:
    return pack({"tree": tree, "mistakes": rows, "complete": complete})


def pack(data: Any) -> str:
    return deflated(json.dumps(data, separators=(",", ":"), allow_nan=False).encode())


def brief(text: str, width: int) -> str:
    return shorten(text, width, placeholder=" …")


def clipped(text: str, most: int) -> str:
    """Its two ends, which are what tell one path or traceback from another."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
