"""From an agent to its verdict or its mistakes: over the whole game, or within a budget."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

from noughts.adapters.chances import chosen_seats
from noughts.adapters.loading import load_agent
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent, Doubt, TableAgent
from noughts.agents.catalog import OPPONENTS
from noughts.agents.walk import OutOfTimeError
from noughts.core.oracle import Minimax
from noughts.games.lines.board import STANDARD, Board
from noughts.games.lines.listing import is_enumerable, is_small
from noughts.judging.judge import Interrupted, judge, judge_within, proved, unasked_verdict, warm_up
from noughts.judging.mistakes import Mistake, mistakes, moves_at
from noughts.judging.prover import Progress
from noughts.judging.verdict import Verdict
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.support.heartbeat import listening
from noughts.support.machine import memory_limit_mb

DEFAULT_BUDGET = 300.0  # seconds
_GRACE = 3.0  # seconds past the budget, in which an answer that is under way may still come
_SHARE_FOR_ATTACK = 0.25  # of the budget, where the rest may give the whole table
_UNCOUNTED = "Its mistakes and odds were not counted: that would take more than the budget."


class Verified(NamedTuple):
    verdict: Verdict
    agent: Agent | None  # as it was judged, unless it never started

    @property
    def table(self) -> TableAgent | None:
        """If it was asked about all that it can reach in an enumerable game. It holds no worker."""
        return replace(self.agent, source=None) if isinstance(self.agent, TableAgent) else None


class Review(NamedTuple):
    board: Board
    rows: Iterator[Mistake]
    caveats: list[str]  # as a verdict has them


class Deadline:
    """A listener that stops whatever is still waiting on code when the budget is spent."""

    def __init__(self, seconds: float) -> None:
        self.at = monotonic() + seconds

    def __call__(self, answers: int) -> None:
        if monotonic() > self.at + _GRACE:
            raise OutOfTimeError


def verified(
    source: Any,
    board: Board | None,
    reading: Reading,
    budget: float | None = None,
    *,
    name: str | None = None,
    opponents: Iterable[str] = OPPONENTS,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Verified:
    """On a small board there is no budget unless one is given. `watch` hears how one is spent."""
    deadline = Deadline(budget or (float("inf") if is_small(board) else DEFAULT_BUDGET))
    try:
        with listening(deadline):
            agent = load_agent(source, board, reading, name)
    except OutOfTimeError:
        seats = chosen_seats(reading)
        return Verified(unasked_verdict(name or str(source), board or STANDARD, seats), None)
    if isinstance(agent, TableAgent) or (budget is None and is_small(agent.board)):
        return _in_full(agent.tabulated(), opponents)
    seconds_left = min(deadline.at - monotonic(), budget or DEFAULT_BUDGET)
    warm_up(agent.board)
    deadline = Deadline(seconds_left)
    megabytes = min(reading.memory_limit, memory_limit_mb() // 2)
    with listening(deadline):
        if not is_enumerable(agent.board):
            return Verified(judge_within(agent, seconds_left, megabytes, watch), agent)
        # A loss that is found first stands, should the table take too long.
        early = unasked_verdict(agent.name, agent.board, agent.seats)
        with suppress(InputError):  # the table will meet that too, unless it is never reached
            early = judge_within(agent, _SHARE_FOR_ATTACK * seconds_left, megabytes, watch)
        deadline.at -= _GRACE
        try:
            table = agent.tabulated()
        except OutOfTimeError:
            return Verified(replace(early, notes=[*early.notes, _UNCOUNTED]), agent)
        except KeyboardInterrupt:
            raise Interrupted(early) from None
    full = _in_full(table, opponents)
    # Sampling can miss a rare move that a game has met.
    lost = [seat for seat, found in early.seats.items() if found.unbeatable is False]
    return Verified(early, agent) if any(_is_clear(full.verdict, seat) for seat in lost) else full


def _is_clear(verdict: Verdict, seat: str) -> bool:
    found = verdict.seats[seat]
    return found.unbeatable is not False and found.stopped_by != "reading"


def _in_full(table: TableAgent, opponents: Iterable[str]) -> Verified:
    return Verified(judge(table, opponents), table)


def reviewed(
    source: Any,
    board: Board | None,
    reading: Reading,
    positions: Callable[[Board], Boards] | None = None,
    name: str | None = None,
) -> Review:
    """`positions` reads them once the board is known, since a checkpoint brings its own."""
    agent: Agent = load_agent(source, board, reading, name)
    boards = positions(agent.board) if positions else None
    if boards is not None and not is_small(agent.board) and not isinstance(agent, TableAgent):
        rows = moves_at(agent, boards)
        bases = map(agent.basis, agent.seats)
        doubts = [b.sentence for b in bases if isinstance(b, Doubt) and b.stopped_by == "erratic"]
        return Review(agent.board, rows, [*dict.fromkeys(doubts), *agent.caveats])
    if not is_enumerable(agent.board):
        raise InputError(
            f"{agent.board.name} has too many positions to find every mistake. Name some with "
            "--at or --positions, or get one losing game from `noughts verify`."
        )
    table = agent.tabulated()
    rows = mistakes(table) if boards is None else moves_at(table, boards)
    return Review(table.board, rows, proved(table, Minimax(table.graph)).caveats)
