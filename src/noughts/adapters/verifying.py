"""From an agent to its verdict: over the whole game where that can be had, or within a budget."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

from noughts.adapters.choice import chosen_seats
from noughts.adapters.live import can_be_asked, is_small, opened_live
from noughts.adapters.loading import is_ours, load_agent
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent
from noughts.agents.catalog import OPPONENTS
from noughts.agents.live import LiveAgent
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.game.size import is_listable
from noughts.judging.large.verdict import Interrupted, judge_live, unasked_verdict, warm_up
from noughts.judging.pacing import OutOfTimeError, Paced
from noughts.judging.prover import Progress
from noughts.judging.verdict import Verdict, judge
from noughts.judging.walk import walk
from noughts.support.machine import memory_limit_mb

DEFAULT_BUDGET = 300.0  # seconds
_GRACE = 3.0  # seconds past the budget, in which an answer that is under way may still come
_NO_TIME = "that would take more than the budget"
_NO_REPEAT = "it doesn't always answer a board in the same way"


class Verified(NamedTuple):
    verdict: Verdict
    agent: Agent | None  # None unless it was asked about all that it can reach in a listed game


def verified(
    source: Any,
    board: Board | None,
    reading: Reading,
    budget: float | None = None,
    *,
    name: str | None = None,
    opponents: Iterable[str] = OPPONENTS,
    progress: Callable[[int], None] = lambda answers: None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Verified:
    """On a small board there is no budget unless one is given.

    `progress` hears how many answers code has given, and `watch` how a budgeted proof stands.
    """
    source = os.fsdecode(source) if isinstance(source, os.PathLike) else source
    shape = board or STANDARD
    is_unhurried = budget is None and is_small(board)
    if is_unhurried or (is_listable(shape) and not _is_slow(source, reading)):
        agent = load_agent(source, board, reading, name=name, progress=progress)
        return Verified(judge(agent, opponents), agent)

    megabytes = min(reading.memory_limit, memory_limit_mb() // 2)
    if not isinstance(source, str) or is_ours(source, reading):  # no child process to limit
        reading = Reading(**reading.model_dump(exclude_unset=True, exclude={"memory_limit"}))
    warm_up(shape)
    deadline = monotonic() + (budget or DEFAULT_BUDGET)

    def on_time(answers: int) -> None:
        progress(answers)
        if monotonic() > deadline + _GRACE:
            raise OutOfTimeError

    with suppress(OutOfTimeError), opened_live(source, shape, reading, name, on_time) as live:
        if live.is_listed:
            return _in_full(live, opponents)
        verdict = judge_live(live, deadline - monotonic(), megabytes, watch)
        if not is_listable(shape) or monotonic() > deadline:
            return Verified(verdict, None)
        try:
            walk(graph_of(shape), Paced(live.answer, deadline), live.seats)  # is there time?
            full = _in_full(live, opponents)
        except OutOfTimeError:
            return _uncounted(verdict, _NO_TIME)
        except KeyboardInterrupt:
            raise Interrupted(verdict) from None
        return _uncounted(verdict, _NO_REPEAT) if _clears_wrongly(full.verdict, verdict) else full
    return Verified(unasked_verdict(name or str(source), shape, chosen_seats(reading)), None)


def _is_slow(source: Any, reading: Reading) -> bool:
    """Whether asking it may take long. Tables and the players of the catalog answer at once."""
    if isinstance(source, str) and source in OPPONENTS:
        return False
    return reading.stateful or can_be_asked(source, reading)


def _clears_wrongly(full: Verdict, first: Verdict) -> bool:
    """Asking afresh can miss a rare move, and a loss that was seen once stays a loss."""
    return any(
        full.seats[seat].unbeatable and (found.unbeatable is False or found.stopped_by == "erratic")
        for seat, found in first.seats.items()
    )


def _uncounted(verdict: Verdict, reason: str) -> Verified:
    note = f"Its mistakes and odds were not counted: {reason}."
    return Verified(replace(verdict, notes=[*verdict.notes, note]), None)


def _in_full(live: LiveAgent, opponents: Iterable[str]) -> Verified:
    assert live.whole
    agent = replace(live.whole(), name=live.name)
    return Verified(judge(agent, opponents), agent)
