"""A verdict on a large board within limits that are counts, so that it is the same on every run."""

from collections.abc import Iterator
from itertools import islice

from noughts.agents.agent import Agent, Doubt, Line
from noughts.agents.pacing import OutOfTimeError, Rationed
from noughts.agents.strategy import Effort, Strategy
from noughts.game.board import SEATS
from noughts.game.search.solver import Solver
from noughts.judging.budgeted import verdict_of
from noughts.judging.mistakes import fatal_move
from noughts.judging.prover import Prover
from noughts.judging.verdict import Verdict

_OUT_OF_QUESTIONS = Doubt(
    "budget", "The walk reached its limit. Larger `limits` in the config go further."
)
_GAMES_AT_ONCE, _BOARDS_AT_ONCE = 64, 2048
_GUIDED_GAMES = 3
_POSITIONS_TO_SHORTEN = 5000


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
