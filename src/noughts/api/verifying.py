"""From an agent to its verdict or its mistakes: over the whole game, or within a budget."""

import math
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import Any, NamedTuple

from noughts.adapters.chances import chosen_seats
from noughts.adapters.loading import load_agent
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent, Doubt, TableAgent
from noughts.agents.catalog import OPPONENTS
from noughts.agents.walk import OutOfTimeError
from noughts.core.game import Game
from noughts.games.lines.board import STANDARD
from noughts.judging.judge import Budget, Deadline, Judged, judge, unasked_verdict
from noughts.judging.mistakes import Mistake, mistakes, moves_at
from noughts.judging.prover import Progress
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.support.heartbeat import listening
from noughts.support.machine import memory_limit_mb

DEFAULT_BUDGET = 300.0  # seconds


class Review(NamedTuple):
    game: Game
    rows: Iterator[Mistake]
    caveats: list[str]  # as a verdict has them


def verified(
    source: Any,
    game: Game | None,
    reading: Reading,
    budget: float | None = None,
    *,
    name: str | None = None,
    opponents: Iterable[str] = OPPONENTS,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Judged:
    """In a small game there is no budget unless one is given. `watch` hears how one is spent."""
    deadline = Deadline(seconds_for(game or STANDARD, budget))
    try:
        with listening(deadline):
            agent = load_agent(source, game, reading, name)
    except OutOfTimeError:
        seats = chosen_seats(reading)
        return Judged(unasked_verdict(name or str(source), game or STANDARD, seats), None)
    seconds = min(deadline.at - monotonic(), seconds_for(agent.game, budget))
    megabytes = min(reading.memory_limit, memory_limit_mb() // 2)
    return judge(
        agent, Budget(seconds, megabytes, watch) if seconds < math.inf else None, opponents
    )


def seconds_for(game: Game, budget: float | None) -> float:
    return budget or (math.inf if game.is_small else DEFAULT_BUDGET)


def reviewed(
    source: Any,
    game: Game | None,
    reading: Reading,
    positions: Callable[[Game], Boards] | None = None,
    name: str | None = None,
) -> Review:
    """`positions` reads them once the game is known, since a checkpoint brings its own."""
    agent: Agent = load_agent(source, game, reading, name)
    boards = positions(agent.game) if positions else None
    if boards is not None and not agent.game.is_small and not isinstance(agent, TableAgent):
        rows = moves_at(agent, boards)
        bases = map(agent.basis, agent.seats)
        doubts = [b.sentence for b in bases if isinstance(b, Doubt) and b.stopped_by == "erratic"]
        return Review(agent.game, rows, [*dict.fromkeys(doubts), *agent.caveats])
    if not agent.game.has_graph:
        raise InputError(
            f"{agent.game.name} has too many positions to find every mistake. Name some with "
            "--at or --positions, or get one losing game from `noughts verify`."
        )
    table = agent.tabulated()
    rows = mistakes(table) if boards is None else moves_at(table, boards)
    return Review(table.game, rows, judge(table).verdict.caveats)
