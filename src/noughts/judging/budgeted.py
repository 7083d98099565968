"""The verdict from a proof within a budget, which needs no graph and counts no mistakes."""

from collections.abc import Callable

from noughts.agents.agent import OUT_OF_TIME, UNREPEATED, Agent, Basis, Doubt
from noughts.agents.searching import Player
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.judging.mistakes import fatal_move
from noughts.judging.prover import Progress, Prover, SeatProgress
from noughts.judging.reach import Reach
from noughts.judging.seats import FatalMove, SeatVerdict
from noughts.judging.verdict import Verdict

_NODES = 2_000_000  # for the solver, on the empty board
# Solving this one takes far longer than a proof should wait.
_PUBLISHED_VALUES = {"6x7x4+gravity": 1}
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
    board, solver = agent.board, Solver(agent.board)
    prover, value = Prover(agent, solver, seconds, megabytes << 20), UNKNOWN
    fatal: dict[str, FatalMove | None] = {}

    def verdict(stop: Doubt) -> Verdict:
        seats, caveats = {}, list(agent.caveats)
        for seat, found in prover.seats.items():
            basis = agent.basis(seat)
            if isinstance(basis, Doubt) and found.losing_line is None and basis != OUT_OF_TIME:
                caveats.append(basis.sentence)  # even if a longer walk is needed first
            own_value = None if value == UNKNOWN else SEATS[seat] * value
            seats[seat] = _seat(
                board, found, _basis(found, basis, stop), own_value, fatal.get(seat)
            )
        is_published = value != UNKNOWN and board.name in _PUBLISHED_VALUES
        notes = [_PUBLISHED, *agent.notes] if is_published else list(agent.notes)
        return Verdict(agent.name, board.name, seats, notes=notes, caveats=caveats)

    try:
        value = _PUBLISHED_VALUES.get(board.name) or int(
            solver.values(rules.positions_of(board, []), _NODES, seconds / 10)[0]
        )
        prover.run(watch)
        for seat, found in prover.seats.items():
            if found.losing_line is not None:
                fatal[seat] = fatal_move(solver, SEATS[seat], found.losing_line)
    except KeyboardInterrupt:
        raise Interrupted(verdict(_INTERRUPTED)) from None
    return verdict(OUT_OF_TIME)


def unasked_verdict(name: str, board: Board, seats: tuple[str, ...]) -> Verdict:
    """For an agent that took the whole budget to start."""
    unasked = _seat(board, SeatProgress(), OUT_OF_TIME, None, None)
    return Verdict(name, board.name, dict.fromkeys(seats, unasked))


def _basis(found: SeatProgress, of_answers: Basis, stop: Doubt) -> Basis:
    """The agent's own basis counts only once the walk is complete."""
    if found.has_false_loss:
        return UNREPEATED
    is_erratic = isinstance(of_answers, Doubt) and of_answers.stopped_by == "erratic"
    if found.worst_result is not None or is_erratic:
        return of_answers
    return _OUT_OF_MEMORY if found.out_of_memory else stop


def _seat(
    board: Board, found: SeatProgress, basis: Basis, value: int | None, fatal: FatalMove | None
) -> SeatVerdict:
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
        fatal_move=fatal,
        odds={"random": found.against_random} if found.against_random and is_exact else {},
        safe_plies=safe_plies,
        positions_walked=found.positions,
    )
