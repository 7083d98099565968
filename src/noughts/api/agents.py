"""Loading and judging an agent."""

import os
from dataclasses import replace
from typing import Any

from noughts.fields import checked
from noughts.game.agent import Agent
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.judging.odds import Odds, odds_by_seat
from noughts.judging.verdict import Verdict, judge
from noughts.reading.choice import chosen_seats, seated
from noughts.reading.names import load_agent
from noughts.reading.options import make_reading
from noughts.reading.reader import check_options, read_object
from noughts.support.errors import InputError


def load(agent: Any, *, name: str | None = None, board: str | None = None, **options: Any) -> Agent:
    """An agent from a name, a path, a table in memory, a function or an OpenSpiel policy.

    `board` is a size such as "3x4x3". The `options` are those of `noughts verify`, such as
    `seat="X"` or `count_from=1`. A function is asked now, so later changes to it don't count.
    """
    shape, reading = checked("board", Board | None, board), make_reading(options)
    if isinstance(agent, str | os.PathLike):
        loaded = load_agent(os.fsdecode(agent), shape, reading)
    elif isinstance(agent, Agent):
        check_options(agent.name, reading, {"seat"})
        if shape not in (None, agent.graph.board):
            raise InputError(f"{agent.name} plays on {agent.graph.board}, not on {shape}.")
        loaded = seated(agent, chosen_seats(reading, agent.seats))
    else:
        called = name or getattr(agent, "__name__", f"the {type(agent).__name__}")
        loaded = read_object(called, agent, graph_of(shape or STANDARD), reading)
    return replace(loaded, name=name or loaded.name)


def verify(agent: Any, **options: Any) -> Verdict:
    """Prove an agent unbeatable, or find how to beat it. The arguments are those of `load`."""
    return judge(load(agent, **options))


def odds(agent: Any, opponent: Any = "random", **options: Any) -> dict[str, Odds]:
    """Exact odds for each seat that the agent plays, and under "both" their mean if it has two.

    The `options` are for `agent`. An opponent that needs some comes from `load`.
    """
    ours = load(agent, **options)
    theirs = load(opponent, board=ours.graph.board.name)
    by_seat = odds_by_seat(ours.graph, ours.policy, theirs.policy)
    return by_seat if len(ours.seats) == 2 else {seat: by_seat[seat] for seat in ours.seats}
