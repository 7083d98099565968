"""The verdict on an agent in a game that is not listed: unbeatable, beatable or undecided."""

from collections.abc import Callable, Iterable

import numpy as np

from noughts.agents.live import LiveAgent, Remarks, live_player
from noughts.game import rules
from noughts.game.board import SEATS, Board
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.judging.prover import Finding, Progress, Prover
from noughts.judging.reach import Reach
from noughts.judging.records import BEST_PLAY
from noughts.judging.verdict import FatalMove, SeatVerdict, Verdict, columns_of
from noughts.support.arrays import Boards

_NODES = 2_000_000  # for the solver, on the empty board and on each move of a losing game
# Solving this one takes far longer than a proof should wait.
_PUBLISHED_VALUES = {"6x7x4+gravity": 1}
_PUBLISHED = "That X wins Connect Four is a published result (see John Tromp), not one of this run."


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a proof. It carries what was known by then."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(repr(verdict))
        self.verdict = verdict


def warm_up(board: Board) -> None:
    """Compile the searches and the walk, which happens once and is no part of any budget."""
    rate_moves(board, _empty(board), 1)
    Solver(board).values(_empty(board), 1)
    for tiny in (Board(rows=1, columns=2, line=2), Board(rows=2, columns=2, line=2)):  # safe, lost
        reach, player = Reach(tiny, "O"), live_player("random", tiny)
        while not reach.decided:
            reach.step(player.answer, tiny.squares)
        reach.proof()


def judge_live(
    agent: LiveAgent,
    seconds: float,
    megabytes: int,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Verdict:
    board, solver = agent.board, Solver(agent.board)
    prover, value = Prover(agent, solver, seconds, megabytes << 20), UNKNOWN
    fatal: dict[str, FatalMove | None] = {}

    def verdict(stop: str) -> Verdict:
        return _verdict(agent.name, board, agent.remarks(), prover.findings, value, fatal, stop)

    try:
        value = _PUBLISHED_VALUES.get(board.name) or int(
            solver.values(_empty(board), _NODES, seconds / 10)[0]
        )
        prover.run(watch)
        for seat, found in prover.findings.items():
            if found.losing_line is not None:
                fatal[seat] = _fatal_move(solver, SEATS[seat], found.losing_line)
    except KeyboardInterrupt:
        raise Interrupted(verdict("interrupt")) from None
    return verdict("budget")


def unasked_verdict(name: str, board: Board, seats: Iterable[str]) -> Verdict:
    """For an agent that took the whole budget to start."""
    findings = {seat: Finding() for seat in seats}
    return _verdict(name, board, Remarks(), findings, UNKNOWN, {}, "budget")


def _empty(board: Board) -> Boards:
    return np.zeros((1, board.squares), dtype=np.int8)


def _verdict(
    name: str,
    board: Board,
    remarks: Remarks,
    findings: dict[str, Finding],
    value: int,
    fatal: dict[str, FatalMove | None],
    stop: str,
) -> Verdict:
    seats = {}
    for seat, found in findings.items():
        if remarks.erratic and found.losing_line is None:
            found = Finding(positions=found.positions, erratic=True)
        own_value = None if value == UNKNOWN else SEATS[seat] * value
        seats[seat] = _seat(board, found, own_value, fatal.get(seat), stop)
    is_published = value != UNKNOWN and board.name in _PUBLISHED_VALUES
    claims_safety = any(found.losing_line is None for found in seats.values())
    return Verdict(
        agent=name,
        unbeatable=_all(found.unbeatable for found in seats.values()),
        secures_value=_all(found.secures_value for found in seats.values()),
        perfect=None,
        best_play=BEST_PLAY.get(value),
        positions_known=None,
        notes=[*[_PUBLISHED] * is_published, *remarks.notes],
        seats=seats,
        board=board.name,
        caveats=[*remarks.caveats, *remarks.doubts * claims_safety],
    )


def _seat(
    board: Board, found: Finding, value: int | None, fatal: FatalMove | None, stop: str
) -> SeatVerdict:
    worst, line = found.worst_result, found.losing_line
    secures_value: bool | None
    if worst is None:
        secures_value = None
        stop = "erratic" if found.erratic else "memory" if found.out_of_memory else stop
    elif value is None:
        secures_value = worst == 1 or None
    else:
        secures_value = worst >= value
    safe_plies = found.safe_plies
    if line and not found.shortest:  # the walk may have missed a rare random move
        safe_plies = min(safe_plies, len(line) - 1)
    return SeatVerdict(
        unbeatable=None if worst is None else worst >= 0,
        secures_value=secures_value,
        suboptimal=None,
        blunders=None,
        missed_wins=None,
        no_opinion=None,
        losing_line=line,
        fatal_move=fatal,
        odds={"random": found.against_random} if found.against_random else {},
        ceilings={},
        slow_wins=None,
        forfeits=None,
        losing_columns=None if line is None else columns_of(line, board),
        shortest=found.shortest,
        safe_plies=safe_plies,
        positions_walked=found.positions,
        stopped_by=stop if worst is None else None,
    )


def _all(answers: Iterable[bool | None]) -> bool | None:
    """One no settles it. Otherwise one doubt leaves it open."""
    given = set(answers)
    return False if False in given else None if None in given else True


def _fatal_move(solver: Solver, side: int, line: list[int]) -> FatalMove | None:
    """The last move that lost a position that was not lost, if the solver sees that far back."""
    board = solver.board
    positions = [_empty(board)]
    for square in line:
        positions.append(rules.after(positions[-1], np.array([square - 1])))
    forfeit = bool(rules.legal_squares(board, positions[-1]).any())
    for before in reversed(range(0 if side == 1 else 1, len(line) + forfeit, 2)):
        (values,) = solver.move_values(positions[before], _NODES // 10, seconds=2.0)
        is_known = UNKNOWN not in values or values.max() == 1
        better = (np.flatnonzero(values == values.max()) + 1).tolist() if is_known else []
        if forfeit:
            return FatalMove(before + 1, None, better, forfeit=True)
        if values.max() >= 0 and values[line[before] - 1] == -1:
            return FatalMove(before + 1, line[before], better)
        if UNKNOWN in values or values.max() >= 0:
            break
    return None
