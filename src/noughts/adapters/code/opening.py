"""Starting code: in a child process if it is named, and in place if it is an object."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from noughts.adapters.code.asking import Code
from noughts.adapters.code.calls import Calls, game_of
from noughts.adapters.code.parcels import unpacked
from noughts.adapters.options import Reading, check_options, flag, make_reading
from noughts.adapters.python.callee import Callee, Target
from noughts.adapters.python.sources import Source
from noughts.agents.agent import Agent
from noughts.game.board import Board
from noughts.game.graph import graph_of
from noughts.support.errors import InputError
from noughts.worker.failures import contained
from noughts.worker.process import OUR_SECONDS, Child, Progress, StoppedError, started

_FOR_CODE = set(Reading.model_fields) - {"values_for", "symmetry", "base3"}
_FOR_PROGRAMS = _FOR_CODE - {"receives", "planes", "batch"}
_ENCODING = {"marks", "view", "planes", "receives"}


@contextmanager
def in_child(
    source: Source, board: Board, reading: Reading, progress: Progress | None = None
) -> Iterator[Code | Agent]:
    """An `Agent` if what the source names, or what its reader returns, is a table or a policy."""
    with started(reading, progress) as child:
        try:
            is_network = not (source.command or source.member)
            child.request("prepare", ["onnxruntime"] * is_network, grace=OUR_SECONDS)
            about = child.request("load", source, game_of(board), reading.batch)
            table = None if about else _read_table(child, source.name, board, reading)
        except StoppedError as stop:
            raise InputError(f"{source.name} {stop.what} while it loaded. {stop.advice}") from None
        if table:
            yield table
            return
        child.about = about
        check_options(source.name, reading, _FOR_PROGRAMS if source.command else _FOR_CODE)
        reading = _with_its_own_options(source.name, about.get("options", {}), board, reading)
        yield Code(Calls(source.name, child, board), reading)


@contextmanager
def in_place(name: str, found: Any, board: Board, reading: Reading) -> Iterator[Code]:
    check_options(name, reading, _FOR_CODE - {"reader"})
    for limit in reading.model_fields_set & {"time_limit", "memory_limit"}:
        raise InputError(
            f"{flag(limit)} can't stop {name}, which runs in this process. Name it as "
            "file.py:function, or leave that out."
        )
    renew = None
    if reading.stateful and not isinstance(found, type):
        if inspect.isfunction(found):
            raise InputError(
                f"{name} can't be started afresh for --stateful. Pass a class or an object, "
                "or name it as file.py:function."
            )
        original = found
        found, renew = copy.deepcopy(found), lambda: Target(copy.deepcopy(original))
    with contained():
        callee = Callee(name, Target(found), game_of(board), reading.batch, renew)
        yield Code(Calls(name, callee, board), reading)


def _read_table(child: Child, name: str, board: Board, reading: Reading) -> Agent:
    graph = graph_of(board)
    options = reading.model_dump(
        exclude_unset=True, exclude={"reader", "time_limit", "memory_limit"}
    )
    parcel = child.request("read", name, board.name, options, grace=OUR_SECONDS)
    return unpacked(parcel, name, graph)


def _with_its_own_options(
    name: str, own: dict[str, str], board: Board, reading: Reading
) -> Reading:
    """A network's file may say how to read it. What the user says comes first."""
    made_for = own.get("board", board.name)
    if made_for != board.name:
        raise InputError(f"{name} was made for {made_for}. Add `--board {made_for}`.")
    given = reading.model_dump(exclude_unset=True, exclude_none=True)
    stated = {key: value for key, value in own.items() if key in _ENCODING | {"answers", "seat"}}
    return make_reading(stated | given) if stated else reading
