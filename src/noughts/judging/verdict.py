"""All that `noughts verify` has to say about an agent."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from noughts.agents.agent import Agent, Alternative
from noughts.agents.catalog import OPPONENTS, player
from noughts.agents.hunter import hunter
from noughts.game.board import SEATS, Board
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.game.solver import minimax
from noughts.judging.causes import causes, wrong_moves
from noughts.judging.odds import Odds, odds_by_seat
from noughts.judging.proof import Proof, prove, turns_reached
from noughts.judging.records import BEST_PLAY
from noughts.support.arrays import Bools, Floats, Ints
from noughts.support.wording import listed


@dataclass(frozen=True)
class FatalMove:
    """The move of a losing line that forfeits, or that turned its position into a lost one."""

    ply: int  # counted from 1; a forfeit comes after the line's last move
    square: int | None  # None for a forfeit that names no square
    better: list[int]  # the squares that keep the position's value
    forfeit: bool = False
    causes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SeatVerdict:
    """Where the game is not listed, None stands for whatever is undecided or wasn't counted."""

    unbeatable: bool | None
    secures_value: bool | None
    suboptimal: int | None
    blunders: int | None
    missed_wins: int | None
    no_opinion: int | None  # positions that it can reach and knows nothing about
    losing_line: list[int] | None
    fatal_move: FatalMove | None
    odds: dict[str, Odds]
    ceilings: dict[str, float]
    slow_wins: int | None = 0
    forfeits: int | None = 0
    causes: dict[str, int] = field(default_factory=dict)  # the positions that show each
    losing_columns: list[int] | None = None  # with gravity
    # These four tell how far the walk of a game that is not listed got.
    shortest: bool = True  # whether the losing line is known to be as short as any
    safe_plies: int | None = None  # no game of up to this length is a loss
    positions_walked: int | None = None
    stopped_by: str | None = None  # if undecided: budget, memory, interrupt or erratic


@dataclass(frozen=True)
class Verdict:
    agent: str
    unbeatable: bool | None  # None if undecided
    secures_value: bool | None
    perfect: bool | None
    best_play: str | None
    positions_known: int | None
    notes: list[str]
    seats: dict[str, SeatVerdict]
    board: str = "3x3x3"
    caveats: list[str] = field(default_factory=list)
    other_readings: list[dict[str, Any]] = field(default_factory=list)

    def __bool__(self) -> bool:
        """Whether the agent is proved unbeatable, so that `assert verify(agent)` can fail."""
        return self.unbeatable is True

    def __repr__(self) -> str:
        """Short, since it is what pytest shows when that assertion fails."""
        seats = [f"{seat} {_ending(found)}" for seat, found in self.seats.items()]
        doubt = "; see its caveats" if self.caveats else ""
        return f"<Verdict on {self.agent}: {', '.join(seats)}{doubt}>"

    def _repr_html_(self) -> str:
        from noughts.judging.notebook import verdict_html

        return verdict_html(self)

    def to_dict(self) -> dict[str, Any]:
        """What `noughts verify --json` prints."""
        plain = asdict(self)
        for seat in plain["seats"].values():
            seat["odds"] = {name: odds._asdict() for name, odds in seat["odds"].items()}
            if not Board.model_validate(self.board).gravity:
                del seat["losing_columns"]
            if seat["positions_walked"] is None:
                for key in ("shortest", "safe_plies", "positions_walked", "stopped_by"):
                    del seat[key]
        return plain


def _ending(found: SeatVerdict) -> str:
    if found.unbeatable is None:
        return f"undecided, with no loss within {found.safe_plies} plies"
    if found.fatal_move and found.fatal_move.forfeit:
        return f"forfeits after {found.losing_line}"
    return "unbeatable" if found.unbeatable else f"loses by {found.losing_line}"


def ceiling(graph: Graph, opponent: Floats) -> dict[str, float]:
    """By seat: the best chance of a win for a player that keeps the minimax value."""
    best_response = greedy(graph, hunter(graph, opponent))
    return {seat: odds.win for seat, odds in odds_by_seat(graph, best_response, opponent).items()}


def judge(agent: Agent, opponents: Iterable[str] = OPPONENTS) -> Verdict:
    graph, value = agent.graph, minimax(agent.graph)
    odds, ceilings = {}, {}
    for name in opponents:
        opponent = player(name, graph).policy
        odds[name] = odds_by_seat(graph, agent.policy, opponent)
        ceilings[name] = ceiling(graph, opponent)
    slips, delays = wrong_moves(agent, value)
    evidence, slow = causes(agent, slips), graph.any_move(delays)

    proofs = {seat: prove(graph, value, agent.policy, seat) for seat in agent.seats}
    seats = {}
    for seat, proof in proofs.items():
        turns = turns_reached(graph, agent.policy, SEATS[seat])
        line = _as_played(agent, SEATS[seat], proof.losing_line)
        counts = {cause: int((turns & shown).sum()) for cause, shown in evidence.items()}
        seats[seat] = SeatVerdict(
            unbeatable=proof.unbeatable,
            secures_value=proof.secures_value,
            suboptimal=proof.suboptimal,
            blunders=proof.blunders,
            missed_wins=proof.missed_wins,
            no_opinion=int((turns & ~agent.known).sum()),
            losing_line=line,
            fatal_move=None if line is None else _fatal_move(agent, value, seat, line, evidence),
            odds={name: by_seat[seat] for name, by_seat in odds.items()},
            ceilings={name: by_seat[seat] for name, by_seat in ceilings.items()},
            slow_wins=int((turns & slow).sum()),
            forfeits=proof.forfeits,
            causes={cause: number for cause, number in counts.items() if number},
            losing_columns=None if line is None else columns_of(line, graph.board),
        )
    others = list(_other_readings(agent, value, proofs))
    return Verdict(
        agent=agent.name,
        unbeatable=all(seat.unbeatable for seat in seats.values()),
        secures_value=all(seat.secures_value for seat in seats.values()),
        perfect=not any(seat.suboptimal for seat in seats.values()),
        best_play=BEST_PLAY[int(value[0])],
        positions_known=int(agent.known.sum()),
        notes=list(agent.notes),
        seats=seats,
        board=graph.board.name,
        caveats=[*(_sentence(*other) for other in others), *agent.caveats],
        other_readings=[
            {"options": other.options, "unbeatable": all(p.unbeatable for p in found.values())}
            for other, found in others
        ],
    )


def columns_of(squares: list[int], board: Board) -> list[int] | None:
    """With gravity, the columns of these squares. Both count from 1."""
    return [board.column_of(square) for square in squares] if board.gravity else None


def _other_readings(
    agent: Agent, value: Ints, proofs: dict[str, Proof]
) -> Iterable[tuple[Alternative, dict[str, Proof]]]:
    """Those that change the verdict for some seat, each with its proofs."""
    for other in agent.alternatives:
        found = {seat: prove(agent.graph, value, other.policy, seat, False) for seat in proofs}
        if any(_outcome(found[seat]) != _outcome(proof) for seat, proof in proofs.items()):
            yield other, found


def _outcome(proof: Proof) -> str:
    if proof.game_value == 0:
        return "is unbeatable" if proof.unbeatable else "can be beaten"
    if proof.secures_value:
        return "secures the game's value"
    return "can fall short of the game's value" if proof.unbeatable else "can be beaten"


def _sentence(other: Alternative, proofs: dict[str, Proof]) -> str:
    seats: dict[str, list[str]] = {}
    for seat, proof in proofs.items():
        seats.setdefault(_outcome(proof), []).append(seat)
    outcomes = listed(f"{outcome} as {listed(names)}" for outcome, names in seats.items())
    return f"If {other.condition}, it {outcomes}: add `{other.options}` to judge that agent."


def _as_played(agent: Agent, side: int, line: list[int] | None) -> list[int] | None:
    """The same loss, in an order of moves in which an agent that remembers them suffers it."""
    if not line or not agent.histories:
        return line
    moves = agent.graph.follow(line)
    own = range(0 if side == 1 else 1, len(line), 2)
    return [*agent.histories[moves[own[-1]]], *line[own[-1] :]] if own else line


def _fatal_move(
    agent: Agent, value: Ints, seat: str, line: list[int], evidence: dict[str, Bools]
) -> FatalMove | None:
    """The last such move, since the opponent may have let an earlier one go unpunished."""
    graph, lost = agent.graph, -SEATS[seat]
    positions = [0, *graph.child[graph.follow(line)].tolist()]

    def fatal(ply: int, square: int | None) -> FatalMove:
        at = positions[ply - 1]
        keeping = [m for m in graph.moves(at) if value[graph.child[m]] == value[at]]
        better = [int(graph.square[move]) + 1 for move in keeping]
        shown = [cause for cause, where in evidence.items() if where[at]]
        return FatalMove(ply, square, better, ply > len(line), shown)

    if graph.moves(positions[-1]):
        tried = agent.fouls.get(positions[-1])
        return fatal(len(positions), None if tried is None else tried + 1)
    plies = reversed(range(1, len(positions)))
    turning = (n for n in plies if value[positions[n - 1]] != lost == value[positions[n]])
    return next((fatal(ply, line[ply - 1]) for ply in turning), None)
