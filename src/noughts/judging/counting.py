"""What is found of a table over the whole graph: its proof, its counts and its exact odds."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from noughts.agents.agent import Alternative, Basis, Doubt, TableAgent
from noughts.agents.catalog import fitting, player
from noughts.agents.hunter import hunter
from noughts.core.game import SEATS, Line
from noughts.core.graph import Graph
from noughts.core.minimax import Minimax
from noughts.core.odds import odds_by_seat
from noughts.core.policy import greedy
from noughts.core.proof import Proof, prove, turns_reached
from noughts.judging.causes import Causes
from noughts.judging.mistakes import fatal_move
from noughts.judging.seats import Findings
from noughts.support.arrays import Floats
from noughts.support.wording import listed

_Readings = list[tuple[Alternative, dict[str, Proof]]]


def ceiling(graph: Graph, opponent: Floats) -> dict[str, float]:
    """Return by seat the best chance of a win for a player that keeps the minimax value.

    With cycles there may be no best such player, and then there are no ceilings.
    """
    if graph.has_cycles:
        return {}
    best_response = greedy(graph, hunter(graph, opponent))
    return {seat: odds.win for seat, odds in odds_by_seat(graph, best_response, opponent).items()}


def counted(
    agent: TableAgent, opponents: Iterable[str] | None
) -> tuple[dict[str, Findings], dict[str, Any]]:
    """Return the findings by seat, and what else the verdict holds.

    Unless `opponents` is None, the findings have odds against those, and the causes of mistakes.
    """
    oracle = Minimax(agent.graph)

    def proofs(policy: Floats, with_line: bool) -> dict[str, Proof]:
        value = oracle.by_position
        return {seat: prove(agent.graph, value, policy, seat, with_line) for seat in agent.seats}

    main = proofs(agent.policy, True)
    others = [(other, proofs(other.policy, False)) for other in agent.alternatives]
    others = [pair for pair in others if any(_differs(main[s], pair[1][s]) for s in main)]
    seats = {seat: _findings(agent, seat, proof, others) for seat, proof in main.items()}
    if opponents is not None:
        _explain(agent, oracle, seats, fitting(opponents, agent.game))
    return seats, {
        "positions_known": int(agent.known.sum()),
        "notes": list(agent.notes),
        "caveats": [*(_sentence(*other) for other in others), *agent.caveats],
        "other_readings": [
            {"options": other.options, "unbeatable": all(p.unbeatable for p in found.values())}
            for other, found in others
        ],
    }


def _findings(agent: TableAgent, seat: str, proof: Proof, others: _Readings) -> Findings:
    basis: Basis = agent.basis(seat)
    for other, found in others:
        is_open = proof.unbeatable or found[seat].unbeatable
        if other.ruled_out_by and is_open and _differs(proof, found[seat]):
            basis = Doubt("reading", _sentence(other, found), of_losses_too=True)
            break
    is_real = not (isinstance(basis, Doubt) and basis.of_losses_too)
    kinds = "suboptimal", "blunders", "missed_wins", "forfeits"
    return Findings(
        basis=basis,
        game_value=proof.game_value,
        worst_result=proof.worst_result,
        losing_line=_as_played(agent, SEATS[seat], proof.losing_line) if is_real else None,
        shortest=not isinstance(basis, Doubt),
        counts={kind: getattr(proof, kind) for kind in kinds},
    )


def _explain(
    agent: TableAgent, oracle: Minimax, seats: dict[str, Findings], opponents: Iterable[str]
) -> None:
    graph, odds, ceilings = agent.graph, {}, {}
    for name in opponents:
        opponent = player(name, graph).policy
        odds[name] = odds_by_seat(graph, agent.policy, opponent)
        ceilings[name] = ceiling(graph, opponent)
    causes = Causes(agent, oracle.by_position)
    for seat, found in seats.items():
        turns, line = turns_reached(graph, agent.policy, SEATS[seat]), found.losing_line
        found.counts |= {
            "slow_wins": int((turns & graph.any_move(causes.delays)).sum()),
            "no_opinion": int((turns & ~agent.known).sum()),
            "causes": causes.counts(turns),
            "odds": {name: by_seat[seat] for name, by_seat in odds.items()},
            "ceilings": {name: by_seat[seat] for name, by_seat in ceilings.items() if by_seat},
        }
        if line is not None and (fatal := fatal_move(agent.game, oracle, SEATS[seat], line)):
            at = [0, *graph.child[graph.follow(line)].tolist()][fatal.ply - 1]
            tried = agent.illegal_moves.get(at) if fatal.forfeit else None
            square = fatal.square if tried is None else tried + 1
            why = causes.of_move(at, fatal.square)
            found.fatal_move = replace(fatal, square=square, causes=why)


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
    """Return the same loss, in the order in which an agent that remembers moves suffers it."""
    if not line or not agent.histories:
        return line
    turns = agent.game.turns(agent.game.positions_of(line[:-1])).tolist()
    last = max((ply for ply, turn in enumerate(turns) if turn == side), default=None)
    before = None if last is None else agent.histories.get(agent.graph.follow(line)[last])
    return line if before is None else [*before, *line[last:]]
