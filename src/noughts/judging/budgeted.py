"""The verdict from a proof within a budget, which needs no graph and counts no mistakes."""

from collections.abc import Callable
from time import monotonic

from noughts.agents.agent import OUT_OF_TIME, UNREPEATED, Agent, Basis, Doubt
from noughts.agents.pacing import Paced
from noughts.agents.searching import Player
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.oracle import NODES_FOR_VALUE, PUBLISHED_VALUES
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.judging.mistakes import fatal_move
from noughts.judging.prover import Progress, Prover, SeatProgress
from noughts.judging.reach import Reach
from noughts.judging.seats import SeatVerdict
from noughts.judging.verdict import Verdict

_PUBLISHED = "That X wins Connect Four is a published result (see John Tromp), not one of this run."
_OUT_OF_MEMORY = Doubt(
    "memory", "The walk ran out of memory. A larger --memory-limit goes further."
)
_INTERRUPTED = Doubt("interrupt", "The proof was interrupted. Let it run to settle this.")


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
        seats[seat] = _seat(board, found, _basis(found, basis, stop), own_value)
    is_published = value is not None and board.name in PUBLISHED_VALUES
    notes = [_PUBLISHED, *agent.notes] if is_published else list(agent.notes)
    return Verdict(agent.name, board.name, seats, notes=notes, caveats=caveats)


def unasked_verdict(name: str, board: Board, seats: tuple[str, ...]) -> Verdict:
    """For an agent that took the whole budget to start."""
    unasked = _seat(board, SeatProgress(), OUT_OF_TIME, None)
    return Verdict(name, board.name, dict.fromkeys(seats, unasked))


def _basis(found: SeatProgress, of_answers: Basis, stop: Doubt) -> Basis:
    """The agent's own basis counts only once the walk is complete."""
    if found.has_false_loss:
        return UNREPEATED
    is_erratic = isinstance(of_answers, Doubt) and of_answers.stopped_by == "erratic"
    if found.worst_result is not None or is_erratic:
        return of_answers
    return _OUT_OF_MEMORY if found.out_of_memory else stop


def _seat(board: Board, found: SeatProgress, basis: Basis, value: int | None) -> SeatVerdict:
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
