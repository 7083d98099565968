"""All that `noughts verify` has to say about an agent."""

from dataclasses import asdict, dataclass
from typing import Any

from noughts.game.agent import Agent
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.game.solver import minimax
from noughts.judging.odds import Odds, odds_by_seat
from noughts.judging.proof import prove, reachable
from noughts.judging.records import BEST_PLAY
from noughts.players.catalog import OPPONENTS, player
from noughts.players.hunter import hunter
from noughts.support.arrays import Floats, Ints


@dataclass(frozen=True)
class FatalMove:
    """The move of a losing line that turned a position that was not lost into a lost one."""

    ply: int  # counted from 1
    square: int
    better: list[int]  # the squares that keep the position's value


@dataclass(frozen=True)
class SeatVerdict:
    unbeatable: bool
    secures_value: bool
    suboptimal: int
    blunders: int
    missed_wins: int
    no_opinion: int  # positions that it can reach and knows nothing about
    losing_line: list[int] | None
    fatal_move: FatalMove | None
    odds: dict[str, Odds]
    ceilings: dict[str, float]


@dataclass(frozen=True)
class Verdict:
    agent: str
    unbeatable: bool
    secures_value: bool
    perfect: bool
    best_play: str
    positions_known: int
    notes: list[str]
    seats: dict[str, SeatVerdict]

    def __bool__(self) -> bool:
        """Whether the agent is unbeatable, so that `assert verify(agent)` can fail."""
        return self.unbeatable

    def __repr__(self) -> str:
        """Short, since it is what pytest shows when that assertion fails."""
        seats = [
            f"{seat} loses by {found.losing_line}" if found.losing_line else f"{seat} unbeatable"
            for seat, found in self.seats.items()
        ]
        return f"<Verdict on {self.agent}: {', '.join(seats)}>"

    def to_dict(self) -> dict[str, Any]:
        """What `noughts verify --json` prints."""
        plain = asdict(self)
        for seat in plain["seats"].values():
            seat["odds"] = {name: odds._asdict() for name, odds in seat["odds"].items()}
        return plain


def ceiling(graph: Graph, opponent: Floats) -> dict[str, float]:
    """By seat: the best chance of a win for a player that keeps the minimax value."""
    best_response = greedy(graph, hunter(graph, opponent))
    return {seat: odds.win for seat, odds in odds_by_seat(graph, best_response, opponent).items()}


def judge(agent: Agent) -> Verdict:
    graph, value = agent.graph, minimax(agent.graph)
    odds, ceilings = {}, {}
    for name in OPPONENTS:
        opponent = player(name, graph).policy
        odds[name] = odds_by_seat(graph, agent.policy, opponent)
        ceilings[name] = ceiling(graph, opponent)

    seats = {}
    for seat in agent.seats:
        proof, side = prove(graph, value, agent.policy, seat), SEATS[seat]
        its_turn = reachable(graph, agent.policy, side) & (graph.turn == side) & graph.playable
        seats[seat] = SeatVerdict(
            unbeatable=proof.unbeatable,
            secures_value=proof.secures_value,
            suboptimal=proof.suboptimal,
            blunders=proof.blunders,
            missed_wins=proof.missed_wins,
            no_opinion=int((its_turn & ~agent.known).sum()),
            losing_line=proof.losing_line,
            fatal_move=_fatal_move(graph, value, side, proof.losing_line or []),
            odds={name: odds[name][seat] for name in OPPONENTS},
            ceilings={name: ceilings[name][seat] for name in OPPONENTS},
        )
    return Verdict(
        agent=agent.name,
        unbeatable=all(seat.unbeatable for seat in seats.values()),
        secures_value=all(seat.secures_value for seat in seats.values()),
        perfect=not any(seat.suboptimal for seat in seats.values()),
        best_play=BEST_PLAY[int(value[0])],
        positions_known=int(agent.known.sum()),
        notes=list(agent.notes),
        seats=seats,
    )


def _fatal_move(graph: Graph, value: Ints, side: int, line: list[int]) -> FatalMove | None:
    """The last such move, since the opponent may have let an earlier one go unpunished."""
    fatal, position = None, 0
    for ply, move in enumerate(graph.follow(line), start=1):
        if value[position] != -side and value[graph.child[move]] == -side:
            keeping = [m for m in graph.moves(position) if value[graph.child[m]] == value[position]]
            fatal = FatalMove(ply, line[ply - 1], [int(graph.square[m]) + 1 for m in keeping])
        position = graph.child[move]
    return fatal
