"""A proof within a budget: attacks and walks take turns until each seat is decided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

import numpy as np

from noughts.agents.live import LiveAgent
from noughts.game import rules
from noughts.game.board import SEATS
from noughts.game.search.solver import Solver
from noughts.judging.attack import Attack, Line
from noughts.judging.odds import Odds
from noughts.judging.pacing import OutOfTimeError, Paced
from noughts.judging.reach import Reach
from noughts.judging.walk import legal_chances
from noughts.support.arrays import Boards

_QUICK = 5000  # answers a second, from which a walk has a chance of finishing
_EVEN_SECONDS = 1.0  # most agents lose to the first few guided games
_REPLAYS, _SECONDS_TO_REPLAY = 5000, 5.0  # a move drawn at random may take many tries to repeat
_POSITIONS_TO_SHORTEN = 100_000
_SECONDS_TO_SHORTEN = 3.0


@dataclass
class Finding:
    """What is known so far about one seat."""

    worst_result: int | None = None  # for the agent; None while undecided
    losing_line: Line | None = None
    shortest: bool = False
    safe_plies: int = 0  # no game of up to this length is a loss
    positions: int = 0  # walked
    against_random: Odds | None = None  # exact, from a complete walk
    out_of_memory: bool = False
    erratic: bool = False  # it lost a game, and then would not play the same way again


class Progress(NamedTuple):
    seconds_left: float
    asked: int
    findings: dict[str, Finding]


@dataclass
class _Task:
    seat: str
    steps: Iterator[Line | None] | None  # an attack, or None for the walk
    spent: float  # seconds, weighted; the task that has spent least goes next


class Prover:
    """Its `findings` are true at every moment, so it can be interrupted."""

    def __init__(self, agent: LiveAgent, solver: Solver, seconds: float, memory: int) -> None:
        self._board, self._memory = agent.board, memory
        deadline = monotonic() + seconds
        self._answer, self._glance = Paced(agent.answer, deadline), Paced(agent.glance, deadline)
        self._agent = agent
        self.findings = {seat: Finding() for seat in agent.seats}
        self._reaches = {seat: Reach(agent.board, seat) for seat in agent.seats}
        self._tasks: list[_Task] = []
        for seat in agent.seats:
            attack = Attack(agent.board, self._glance, SEATS[seat], solver)
            self._tasks += [
                _Task(seat, attack.guided(), 0.0),
                _Task(seat, None, 0.0),
                _Task(seat, attack.broad(), _EVEN_SECONDS),
            ]

    def run(self, watch: Callable[[Progress], None]) -> None:
        try:
            while tasks := list(filter(self._is_open, self._tasks)):
                asked = self._answer.asked + self._glance.asked
                watch(Progress(self._answer.seconds_left, asked, self.findings))
                self._take_turn(min(tasks, key=lambda task: task.spent))
            for seat, found in self.findings.items():
                if found.losing_line is not None:
                    self._shorten(seat)
        except OutOfTimeError:
            pass

    def _is_open(self, task: _Task) -> bool:
        found = self.findings[task.seat]
        walkable = task.seat in self._reaches
        return found.worst_result is None and not found.erratic and (walkable or bool(task.steps))

    def _take_turn(self, task: _Task) -> None:
        self._answer.check_time()
        start, weight = monotonic(), 1.0
        if task.steps is None:
            self._walk(task.seat)
            if task.spent > _EVEN_SECONDS:
                weight = 10.0 if self._answer.per_second >= _QUICK else 0.5
        elif (line := next(task.steps)) is not None:
            self._record_loss(task.seat, line, shortest=False)
        task.spent += (monotonic() - start) / weight

    def _shorten(self, seat: str) -> None:
        """A weak agent has a short loss, which a little more walking finds."""
        found, stop = self.findings[seat], monotonic() + _SECONDS_TO_SHORTEN
        while seat in self._reaches and found.positions < _POSITIONS_TO_SHORTEN:
            if monotonic() > stop:
                return
            self._walk(seat)

    def _walk(self, seat: str) -> None:
        reach, found = self._reaches[seat], self.findings[seat]
        try:
            if sum(each.bytes_needed() for each in self._reaches.values()) > self._memory:
                self._free_memory()
                return
            reach.step(self._answer, self._answer.batch)
            found.safe_plies, found.positions = reach.safe_plies, reach.positions
            if not reach.decided:
                return
            proof, odds = reach.proof()
        except MemoryError:  # in the middle of a step, so this walk can't be trusted to go on
            self._give_up_walk(seat)
            return
        del self._reaches[seat]
        if proof.losing_line is not None:
            self._record_loss(seat, proof.losing_line, shortest=True)
        elif found.losing_line is None:
            found.worst_result, found.against_random = proof.worst_result, odds

    def _free_memory(self) -> None:
        """Give up a walk: that of a beaten seat if there is one, or else the largest."""
        seat = max(
            self._reaches,
            key=lambda s: (self.findings[s].worst_result == -1, self._reaches[s].bytes_needed()),
        )
        self._give_up_walk(seat)

    def _give_up_walk(self, seat: str) -> None:
        del self._reaches[seat]
        self.findings[seat].out_of_memory = True

    def _record_loss(self, seat: str, line: Line, shortest: bool) -> None:
        found = self.findings[seat]
        if found.losing_line is not None and len(found.losing_line) < len(line):
            return  # the walk missed a rare random move that a game met
        if self._replays(SEATS[seat], line):
            found.losing_line, found.shortest, found.worst_result = line, shortest, -1
        else:
            found.erratic = True

    def _replays(self, side: int, line: Line) -> bool:
        """Whether the agent, asked afresh, loses this game. No deadline cuts that short."""
        boards = np.zeros((1, self._board.squares), dtype=np.int8)
        for square in line:
            if rules.turns(boards)[0] == side and not self._may_play(boards, square):
                return False
            boards = rules.after(boards, np.array([square - 1]))
        return rules.results(self._board, boards)[0] == -side or self._may_play(boards, None)

    def _may_play(self, boards: Boards, square: int | None) -> bool:
        """No square stands for a forfeit."""
        stop = monotonic() + _SECONDS_TO_REPLAY
        for _ in range(_REPLAYS):
            chances, forfeit = legal_chances(self._board, self._agent.glance, boards)
            if forfeit[0] if square is None else chances[0, square - 1]:
                return True
            if monotonic() > stop:
                break
        return False
