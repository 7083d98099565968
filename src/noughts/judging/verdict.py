"""All that `noughts verify` has to say about an agent."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from noughts.agents.agent import Doubt, Evidence
from noughts.games.lines.board import SEATS, Board
from noughts.judging import sentences
from noughts.judging.drawing import verdict_html
from noughts.judging.seats import FatalMove, SeatVerdict, all_of

BEST_PLAY = {1: "X wins", 0: "draw", -1: "O wins"}
_WEAKEST_FIRST: tuple[Evidence, ...] = ("declared", "played", "data")


@dataclass(frozen=True)
class Verdict:
    """What it says of the whole agent follows from its `seats`."""

    agent: str
    unbeatable: bool | None = field(init=False)  # None if undecided
    secures_value: bool | None = field(init=False)
    perfect: bool | None = field(init=False)
    evidence: Evidence | None = field(init=False)  # if unbeatable
    stopped_by: str | None = field(init=False)  # if undecided
    best_play: str | None = field(init=False)
    board: str
    seats: dict[str, SeatVerdict]
    positions_known: int | None = None
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    other_readings: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        seats, (name, first) = self.seats.values(), next(iter(self.seats.items()))
        unbeatable = all_of(found.unbeatable for found in seats)
        doubts = [one.basis for one in seats if one.stopped_by and isinstance(one.basis, Doubt)]
        used = [kind for kind in _WEAKEST_FIRST if any(found.evidence == kind for found in seats)]
        value = None if first.game_value is None else SEATS[name] * first.game_value
        vars(self).update(
            unbeatable=unbeatable,
            secures_value=all_of(found.secures_value for found in seats),
            perfect=all_of(map(_is_perfect, seats)),
            evidence=used[0] if unbeatable else None,
            stopped_by=doubts[0].stopped_by if unbeatable is None else None,
            best_play=None if value is None else BEST_PLAY[value],
            caveats=list(dict.fromkeys([*(doubt.sentence for doubt in doubts), *self.caveats])),
        )

    @property
    def is_won_game(self) -> bool:
        """Whether best play is known to lose for one seat."""
        return self.best_play not in ("draw", None)

    @property
    def is_good(self) -> bool | None:
        """Whether it does all that an agent can. A seat that all lose counts only on its own."""
        seats = [found for found in self.seats.values() if not found.is_lost_anyway]
        return all_of(found.is_good for found in seats or self.seats.values())

    @property
    def headline(self) -> str:
        text = sentences.headline(self.agent, self.seats)
        return f"{text} It never gives up value." if self.perfect and self.is_good else text

    def __bool__(self) -> bool:
        """Whether the agent is proved unbeatable, so that `assert verify(agent)` can fail."""
        return self.unbeatable is True

    def __repr__(self) -> str:
        """Short, since it is what pytest shows when that assertion fails."""
        seats = [f"{seat} {sentences.ending(found)}" for seat, found in self.seats.items()]
        doubt = "; see its caveats" if self.caveats else ""
        return f"<Verdict on {self.agent}: {', '.join(seats)}{doubt}>"

    def _repr_html_(self) -> str:
        board = Board.model_validate(self.board)
        return verdict_html(self.headline, self.caveats, self.notes, self.seats, board)

    def to_dict(self) -> dict[str, Any]:
        """What `noughts verify --json` prints."""
        plain = asdict(self)
        for seat in plain["seats"].values():
            seat["odds"] = {name: odds._asdict() for name, odds in seat["odds"].items()}
            del seat["basis"], seat["may_draw"], seat["game_value"]
            if not Board.model_validate(self.board).gravity:
                del seat["losing_columns"]
        return plain

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> "Verdict":
        """The reverse, for a verdict with no odds."""
        value = {text: value for value, text in BEST_PLAY.items()}.get(plain["best_play"])
        given = {one.name for one in fields(SeatVerdict) if one.init} - {"odds", "fatal_move"}
        seats = {
            seat: SeatVerdict(
                **{key: found[key] for key in given & found.keys()},
                basis=found["evidence"] or Doubt(found["stopped_by"] or "budget", ""),
                game_value=None if value is None else SEATS[seat] * value,
                may_draw=not found["secures_value"],
                fatal_move=found["fatal_move"] and FatalMove(**found["fatal_move"]),
            )
            for seat, found in plain["seats"].items()
        }
        verdict = cls(plain["agent"], plain["board"], seats, notes=plain["notes"])
        verdict.caveats[:] = plain["caveats"]
        return verdict


def _is_perfect(found: SeatVerdict) -> bool | None:
    if found.suboptimal is None or (isinstance(found.basis, Doubt) and not found.suboptimal):
        return None
    return None if found.stopped_by else found.suboptimal == 0
