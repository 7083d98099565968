"""The verdict on a table, with every count and the exact odds."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from noughts.agents.agent import Alternative, Basis, Doubt, Line, TableAgent
from noughts.agents.catalog import OPPONENTS, player
from noughts.agents.hunter import hunter
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.oracle import Minimax
from noughts.game.policy import greedy
from noughts.judging.causes import Causes, wrong_moves
from noughts.judging.mistakes import fatal_move
from noughts.judging.odds import odds_by_seat
from noughts.judging.proof import Proof, prove, turns_reached
from noughts.judging.seats import SeatVerdict
from noughts.judging.verdict import Verdict
from noughts.support.arrays import Floats
from noughts.support.wording import listed

_Readings = list[tuple[Alternative, dict[str, Proof]]]


def ceiling(graph: Graph, opponent: Floats) -> dict[str, float]:
    """By seat: the best chance of a win for a player that keeps the minimax value."""
    best_response = greedy(graph, hunter(graph, opponent))
    return {seat: odds.win for seat, odds in odds_by_seat(graph, best_response, opponent).items()}


def judge(agent: TableAgent, opponents: Iterable[str] = OPPONENTS) -> Verdict:
    graph, oracle = agent.graph, Minimax(agent.graph)
    odds, ceilings = {}, {}
    for name in opponents:
        opponent = player(name, graph).policy
        odds[name] = odds_by_seat(graph, agent.policy, opponent)
        ceilings[name] = ceiling(graph, opponent)
    slips, delays = wrong_moves(agent, oracle.by_position)
    causes, slow = Causes(agent, slips), graph.any_move(delays)
    verdict, seats = proved(agent, oracle), {}
    for seat, found in verdict.seats.items():
        turns = turns_reached(graph, agent.policy, SEATS[seat])
        seats[seat] = replace(
            _with_fatal_move(found, agent, oracle, SEATS[seat], causes),
            slow_wins=int((turns & slow).sum()),
            no_opinion=int((turns & ~agent.known).sum()),
            causes=causes.counts(turns),
            odds={name: by_seat[seat] for name, by_seat in odds.items()},
            ceilings={name: by_seat[seat] for name, by_seat in ceilings.items()},
        )
    return replace(verdict, seats=seats)


def proved(agent: TableAgent, oracle: Minimax) -> Verdict:
    """The verdict itself, without the odds or the causes of its mistakes."""

    def proofs(policy: Floats, with_line: bool) -> dict[str, Proof]:
        value = oracle.by_position
        return {seat: prove(agent.graph, value, policy, seat, with_line) for seat in agent.seats}

    main = proofs(agent.policy, True)
    others = [(other, proofs(other.policy, False)) for other in agent.alternatives]
    others = [pair for pair in others if any(_differs(main[s], pair[1][s]) for s in main)]
    return Verdict(
        agent.name,
        agent.board.name,
        {seat: _seat(agent, seat, proof, others) for seat, proof in main.items()},
        positions_known=int(agent.known.sum()),
        notes=list(agent.notes),
        caveats=[*(_sentence(*other) for other in others), *agent.caveats],
        other_readings=[
            {"options": other.options, "unbeatable": all(p.unbeatable for p in found.values())}
            for other, found in others
        ],
    )


def proof_record(agent: TableAgent) -> dict[str, Any]:
    return verdict_record(proved(agent, Minimax(agent.graph)))


def verdict_record(verdict: Verdict) -> dict[str, Any]:
    """The row that tables show. What wasn't counted, or a seat that it doesn't play, is empty."""
    x, o = verdict.seats.get("X"), verdict.seats.get("O")

    def total(name: str) -> int | None:
        counts = [getattr(found, name) for found in verdict.seats.values()]
        return None if None in counts else sum(counts)

    return {
        "positions_known": verdict.positions_known,
        "suboptimal": total("suboptimal"),
        "suboptimal_x": x and x.suboptimal,
        "suboptimal_o": o and o.suboptimal,
        "blunders": total("blunders"),
        "missed_wins": total("missed_wins"),
        "unbeatable": verdict.unbeatable,
        "perfect": verdict.perfect,
        "losing_line_x": " ".join(map(str, (x and x.losing_line) or [])),
        "losing_line_o": " ".join(map(str, (o and o.losing_line) or [])),
        "secures_value": verdict.secures_value,
        "best_play": verdict.best_play,
    } | _why_open(verdict)


def _why_open(verdict: Verdict) -> dict[str, str]:
    stops = [found.stopped_by for found in verdict.seats.values() if found.stopped_by]
    is_open = None in (verdict.unbeatable, verdict.secures_value)
    return {"stopped_by": stops[0]} if is_open and stops else {}


def _seat(agent: TableAgent, seat: str, proof: Proof, others: _Readings) -> SeatVerdict:
    basis: Basis = agent.basis(seat)
    for other, found in others:
        is_open = proof.unbeatable or found[seat].unbeatable
        if other.ruled_out_by and is_open and _differs(proof, found[seat]):
            basis = Doubt("reading", _sentence(other, found), of_losses_too=True)
            break
    is_real = not (isinstance(basis, Doubt) and basis.of_losses_too)
    line = _as_played(agent, SEATS[seat], proof.losing_line) if is_real else None
    return SeatVerdict(
        basis=basis,
        game_value=proof.game_value,
        may_draw=proof.worst_result == 0,
        losing_line=line,
        losing_columns=None if line is None else agent.board.columns_of(line),
        shortest=not isinstance(basis, Doubt),
        suboptimal=proof.suboptimal,
        blunders=proof.blunders,
        missed_wins=proof.missed_wins,
        forfeits=proof.forfeits,
    )


def _differs(one: Proof, other: Proof) -> bool:
    return _outcome(one) != _outcome(other)


def _outcome(proof: Proof) -> str:
    if not proof.unbeatable:
        return "can be beaten"
    if proof.game_value == 0:
        return "never loses"
    return "always wins" if proof.secures_value else "can let a win slip"


def _sentence(other: Alternative, proofs: dict[str, Proof]) -> str:
    seats: dict[str, list[str]] = {}
    for seat, proof in proofs.items():
        seats.setdefault(_outcome(proof), []).append(seat)
    outcomes = listed(f"{outcome} as {listed(names)}" for outcome, names in seats.items())
    otherwise = f", or `{other.ruled_out_by}` if it doesn't" if other.ruled_out_by else ""
    return (
        f"If {other.condition}, it {outcomes}: add `{other.options}` to judge that agent"
        f"{otherwise}."
    )


def _as_played(agent: TableAgent, side: int, line: Line | None) -> Line | None:
    """The same loss, in an order of moves in which an agent that remembers them suffers it."""
    own = range(0 if side == 1 else 1, len(line or []), 2)
    if not line or not own:
        return line
    before = agent.histories.get(agent.graph.follow(line)[own[-1]])
    return line if before is None else [*before, *line[own[-1] :]]


def _with_fatal_move(
    found: SeatVerdict, agent: TableAgent, oracle: Minimax, side: int, causes: Causes
) -> SeatVerdict:
    line = found.losing_line
    if line is None or not (fatal := fatal_move(oracle, side, line)):
        return found
    at = [0, *agent.graph.child[agent.graph.follow(line)].tolist()][fatal.ply - 1]
    fatal = replace(fatal, causes=causes.of_move(at, fatal.square))
    if fatal.forfeit and at in agent.illegal_moves:
        fatal = replace(fatal, square=agent.illegal_moves[at] + 1)
    return replace(found, fatal_move=fatal)
