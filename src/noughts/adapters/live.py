"""From what a user types as AGENT to an agent that is asked as it plays, on any board."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from noughts.adapters.choice import chosen_seats
from noughts.adapters.code.asking import Code
from noughts.adapters.code.functions import code_agent
from noughts.adapters.loading import is_ours, load_agent, opened
from noughts.adapters.options import Reading, check_options
from noughts.adapters.python.sources import is_player
from noughts.adapters.specs import code_source
from noughts.agents.catalog import PLAYERS, split_hunters
from noughts.agents.live import (
    LIVE_PLAYERS,
    SEARCH,
    LiveAgent,
    Remarks,
    as_live,
    is_live_player,
    live_player,
)
from noughts.game.board import Board
from noughts.game.size import is_listable
from noughts.support.errors import InputError
from noughts.worker.process import Progress

_SAMPLED = "Its random moves were sampled, so a rare losing one may have been missed."
_CHANGES = "It changes its own variables. If it remembers earlier turns, it may have other losses."


def is_small(board: Board | None) -> bool:
    """Whether listing the game, and all that an agent does in it, is the natural first step."""
    return board is None or board.squares <= 16


def can_be_asked(source: Any, reading: Reading) -> bool:
    """Whether this agent answers a board at a time, with no need of the whole game."""
    if not isinstance(source, str):
        return is_player(source) and not is_ours(source, reading) and not reading.stateful
    if is_ours(source, reading):
        return is_live_player(source)
    hunters, _ = split_hunters(source)
    return not (hunters or reading.stateful or code_source(source, reading) is None)


@contextmanager
def opened_live(
    source: Any,
    board: Board,
    reading: Reading,
    name: str | None = None,
    progress: Progress | None = None,
) -> Iterator[LiveAgent]:
    """Code runs until the block ends."""
    if not can_be_asked(source, reading):
        if not is_listable(board):
            raise _needs_a_list(source, board, reading)
        yield as_live(load_agent(source, board, reading, name=name, progress=progress))
    elif is_ours(source, reading):
        check_options(source, reading, {"seat"})
        whole = partial(load_agent, source, board, reading, name=name)
        seats = chosen_seats(reading)
        yield replace(live_player(source, board), name=name or source, seats=seats, whole=whole)
    else:
        with opened(source, board, reading, name, progress) as found:
            live = _live_code(found) if isinstance(found, Code) else as_live(found)
            yield replace(live, name=name or live.name)


def _live_code(code: Code) -> LiveAgent:
    remarks, whole = partial(_remarks, code), partial(code_agent, code)
    return LiveAgent(code.name, code.board, code.answer, code.glance, code.seats, remarks, whole)


def _remarks(code: Code) -> Remarks:
    caveats = list(code.caveats)
    doubts = [_SAMPLED] * code.sampler.varied
    doubts += [_CHANGES] * (code.calls.changed and not code.sampler.drew)
    for options, condition, changes in code.variants():
        # Only a tie rule takes moves away, so only that can save an agent that is beaten.
        (caveats if "ties" in changes else doubts).append(
            f"If {condition}, the verdict may differ: add `{options}` to judge that agent."
        )
    return Remarks(code.notes, tuple(caveats), tuple(doubts), code.sampler.is_erratic)


def _needs_a_list(source: Any, board: Board, reading: Reading) -> InputError:
    hunters, prey = split_hunters(source) if isinstance(source, str) else (0, None)
    if hunters or prey in PLAYERS:
        what, fix = source, f"Choose from: {', '.join(LIVE_PLAYERS)}, {SEARCH}N."
    elif reading.stateful:
        what, fix = "--stateful", "Make the agent go by the board alone."
    else:
        what = "A table, a checkpoint or a policy"
        fix = "Write a function that looks up one board, and give it as file.py:function."
    return InputError(f"{what} needs every position listed, and {board.name} has too many. {fix}")
