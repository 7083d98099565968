"""The judge: from an agent to its verdict, over the whole game or within limits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from time import monotonic
from typing import Any

from noughts.agents.agent import (
    OUT_OF_TIME,
    UNREPEATED,
    Agent,
    Alternative,
    Basis,
    Doubt,
    Line,
    TableAgent,
)
from noughts.agents.catalog import OPPONENTS, Player, player
from noughts.agents.hunter import hunter
from noughts.agents.strategy import Effort, Strategy
from noughts.agents.walk import OutOfTimeError, Paced, Rationed
from noughts.core.graph import Graph
from noughts.core.odds import odds_by_seat
from noughts.core.oracle import NODES_FOR_VALUE, PUBLISHED_VALUES, Minimax
from noughts.core.policy import greedy
from noughts.games.lines import rules
from noughts.games.lines.board import SEATS, Board
from noughts.games.lines.lookahead import rate_moves
from noughts.games.lines.solver import UNKNOWN, Solver
from noughts.judging.causes import Causes, wrong_moves
from noughts.judging.mistakes import fatal_move
from noughts.judging.proof import Proof, prove, turns_reached
from noughts.judging.prover import Progress, Prover, SeatProgress
from noughts.judging.reach import Reach
from noughts.judging.seats import SeatVerdict
from noughts.judging.verdict import Verdict
from noughts.support.arrays import Floats
from noughts.support.wording import listed

_Readings = list[tuple[Alternative, dict[str, Proof]]]

_PUBLISHED = "That X wins Connect Four is a published result (see John Tromp), not one of this run."
_OUT_OF_MEMORY = Doubt(
    "memory", "The walk ran out of memory. A larger --memory-limit goes further."
)
_INTERRUPTED = Doubt("interrupt", "The proof was interrupted. Let it run to settle this.")

_OUT_OF_QUESTIONS = Doubt(
    "budget", "The walk reached its limit. Larger `limits` in the config go further."
)
_GAMES_AT_ONCE, _BOARDS_AT_ONCE = 64, 2048
_GUIDED_GAMES = 3
_POSITIONS_TO_SHORTEN = 5000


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


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a proof. It carries what was known by then."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(repr(verdict))
        self.verdict = verdict


def warm_up(board: Board) -> None:
    """Compile the searches and the walk, which happens once and is no part of any budget."""
    empty = rules.positions_of(board, [])
    rate_moves(board, empty, 1)
    Solver(board).values(empty, 1)
    for tiny in (Board(rows=1, columns=2, line=2), Board(rows=2, columns=2, line=2)):  # safe, lost
        reach = Reach(tiny, "O")
        while not reach.decided:
            reach.step(Player("random", tiny).answer, tiny.squares)
        reach.proof()


def judge_within(
    agent: Agent,
    seconds: float,
    megabytes: int,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Verdict:
    board, solver, deadline = agent.board, Solver(agent.board), monotonic() + seconds
    asking = Paced(agent.answer, deadline), Paced(agent.sample, deadline)
    prover, value = Prover(agent, solver, *asking, megabytes << 20), None
    try:
        solved = PUBLISHED_VALUES.get(board.name) or int(
            solver.values(rules.positions_of(board, []), NODES_FOR_VALUE, seconds / 10)[0]
        )
        value = None if solved == UNKNOWN else solved
        prover.run(watch)
        for seat, found in prover.seats.items():
            if found.losing_line is not None:
                found.fatal_move = fatal_move(solver, SEATS[seat], found.losing_line)
    except KeyboardInterrupt:
        raise Interrupted(verdict_of(agent, prover.seats, value, _INTERRUPTED)) from None
    return verdict_of(agent, prover.seats, value, OUT_OF_TIME)


def verdict_of(
    agent: Agent, progress: dict[str, SeatProgress], value: int | None, stop: Doubt
) -> Verdict:
    """`value` is the game's, and `stop` says why a seat that isn't decided was left so."""
    board, seats, caveats = agent.board, {}, list(agent.caveats)
    for seat, found in progress.items():
        basis = agent.cross_examined(seat) if found.worst_result in (0, 1) else agent.basis(seat)
        if isinstance(basis, Doubt) and found.losing_line is None and basis != OUT_OF_TIME:
            caveats.append(basis.sentence)  # even if a longer walk is needed first
        own_value = None if value is None else SEATS[seat] * value
        seats[seat] = _walked_seat(board, found, _basis(found, basis, stop), own_value)
    is_published = value is not None and board.name in PUBLISHED_VALUES
    notes = [_PUBLISHED, *agent.notes] if is_published else list(agent.notes)
    return Verdict(agent.name, board.name, seats, notes=notes, caveats=caveats)


def unasked_verdict(name: str, board: Board, seats: tuple[str, ...]) -> Verdict:
    """For an agent that took the whole budget to start."""
    unasked = _walked_seat(board, SeatProgress(), OUT_OF_TIME, None)
    return Verdict(name, board.name, dict.fromkeys(seats, unasked))


def _basis(found: SeatProgress, of_answers: Basis, stop: Doubt) -> Basis:
    """The agent's own basis counts only once the walk is complete."""
    if found.has_false_loss:
        return UNREPEATED
    is_erratic = isinstance(of_answers, Doubt) and of_answers.stopped_by == "erratic"
    if found.worst_result is not None or is_erratic:
        return of_answers
    return _OUT_OF_MEMORY if found.out_of_memory else stop


def _walked_seat(board: Board, found: SeatProgress, basis: Basis, value: int | None) -> SeatVerdict:
    line, safe_plies = found.losing_line, found.safe_plies
    if line and not found.shortest:  # the walk may have missed a rare random move
        safe_plies = min(safe_plies, len(line) - 1)
    is_exact = found.against_random and not isinstance(basis, Doubt)
    return SeatVerdict(
        basis=basis,
        game_value=value,
        may_draw=found.worst_result == 0,
        losing_line=line,
        losing_columns=None if line is None else board.columns_of(line),
        shortest=found.shortest,
        fatal_move=found.fatal_move,
        odds={"random": found.against_random} if found.against_random and is_exact else {},
        safe_plies=safe_plies,
        positions_walked=found.positions,
    )


def judge_counted(
    agent: Agent, effort: Effort, value: int | None, walks: dict[str, Strategy]
) -> Verdict:
    """`value` is the game's. Of the corrected `walks`, one that corrected nothing is a proof."""
    solver, seats = Solver(agent.board), {}
    for seat in agent.seats:
        prover = _CountedProver(agent.seated((seat,)), solver, effort)
        if seat in walks and walks[seat].is_complete and not walks[seat].corrections:
            prover.record_walk(walks[seat])
        else:
            prover.prove(seat)
        seats[seat] = found = prover.seats[seat]
        if found.losing_line is not None:
            found.fatal_move = fatal_move(solver, SEATS[seat], found.losing_line, seconds=None)
    return verdict_of(agent, seats, value, _OUT_OF_QUESTIONS)


class _CountedProver(Prover):
    """The same attacks and walks, in a fixed order."""

    def __init__(self, agent: Agent, solver: Solver, effort: Effort) -> None:
        answer = Rationed(agent.answer, effort.questions, _BOARDS_AT_ONCE)
        sample = Rationed(agent.sample, effort.questions, _GAMES_AT_ONCE)
        super().__init__(agent, solver, answer, sample, memory=1 << 62)
        self._effort = effort

    def prove(self, seat: str) -> None:
        agent, found = self._agent, self.seats[seat]
        attack = self._attacks[seat]
        try:
            if not agent.needs_whole_games:
                self._attack(seat, attack.broad(), agent.board.squares, is_real=False)
            if found.worst_result is None and (walk := agent.quick_proof(seat, self._effort)):
                self.record_walk(walk)
            self._attack(seat, attack.guided(), _GUIDED_GAMES * agent.board.squares, is_real=True)
            while seat in self._reaches and not (agent.needs_whole_games or found.has_false_loss):
                is_beaten = found.worst_result == -1
                if found.worst_result is not None and (
                    not is_beaten or found.positions > _POSITIONS_TO_SHORTEN
                ):
                    break
                self._walk(seat)
        except OutOfTimeError:
            pass

    def _attack(self, seat: str, steps: Iterator[Line | None], plies: int, is_real: bool) -> None:
        if self.seats[seat].worst_result is None:
            line = next((line for line in islice(steps, plies) if line is not None), None)
            if line is not None:
                self._record_loss(seat, line, is_real)
