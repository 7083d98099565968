"""From what a user types as AGENT to the agent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from noughts.adapters.choice import chosen_seats, seated
from noughts.adapters.code.asking import Code
from noughts.adapters.code.functions import code_agent
from noughts.adapters.code.opening import in_child, in_place
from noughts.adapters.options import Reading, check_options
from noughts.adapters.python.sources import is_player
from noughts.adapters.reader import read_object
from noughts.adapters.specs import COMMAND, code_source, command_files, split_member
from noughts.adapters.tables.sources import load
from noughts.agents.agent import Agent
from noughts.agents.catalog import HUNTER, PLAYERS, TRAINED, hunt, player, split_hunters
from noughts.agents.live import SEARCH, LiveAgent, is_live_player, live_player
from noughts.fields import checked
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.game.size import check_listable
from noughts.judging.walk import walk
from noughts.learning.checkpoint import is_checkpoint, load_checkpoint
from noughts.learning.saved import CHECKPOINT, find_checkpoint
from noughts.support.arrays import Boards
from noughts.support.errors import InputError, unknown
from noughts.worker.process import Progress

_OTHER_SEAT = {"X": "O", "O": "X"}


def load_pair(
    first: str, second: str, board: Board | str | None = None, reading: Reading | None = None
) -> tuple[Agent, Agent]:
    """Two agents on one board: the one given, or else that of a checkpoint among them."""
    readings = pair_readings(first, second, reading or Reading())
    prey = split_hunters(first)[1]
    if _is_outside(first) or prey in PLAYERS or is_live_player(prey):
        later = load_agent(second, board, readings[1])
        return load_agent(first, later.graph.board, readings[0]), later
    earlier = load_agent(first, board, readings[0])
    return earlier, load_agent(second, earlier.graph.board, readings[1])


def pair_readings(first: str, second: str, reading: Reading) -> list[Reading]:
    """The `reading` is for those of two agents that are tables or code, if either is."""
    outside = _is_outside(first), _is_outside(second)
    return [reading if wanted or not any(outside) else Reading() for wanted in outside]


def load_agent(
    source: Any,
    board: Board | str | None = None,
    reading: Reading | None = None,
    *,
    name: str | None = None,
    progress: Progress | None = None,
    also: Boards | None = None,
) -> Agent:
    """An agent over the whole game, from anything that `noughts.load` takes.

    Without a `board`, a checkpoint plays on its own and anything else on the standard one.
    Code is asked about what it can reach, and `also` about these boards.
    """
    board, reading = checked("board", Board | None, board), reading or Reading()
    check_listable(board or STANDARD)
    hunters, prey = split_hunters(source) if isinstance(source, str) else (0, source)
    # The seat is the hunter's, so its prey has the other.
    seat = _OTHER_SEAT.get(str(reading.seat), reading.seat) if hunters % 2 else reading.seat
    with opened(prey, board, reading.model_copy(update={"seat": seat}), name, progress) as found:
        agent = found if isinstance(found, Agent) else code_agent(found, also)
    if hunters:
        about_prey = (f"About {prey}:", *agent.notes) if agent.notes else ()
        agent = replace(hunt(agent, hunters), notes=about_prey)
    return seated(replace(agent, name=name or agent.name), chosen_seats(reading, agent.seats))


@contextmanager
def opened(
    source: Any,
    board: Board | None,
    reading: Reading,
    name: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Code | Agent]:
    """Code, which needs no graph and runs until the block ends; or else a whole agent."""
    source = os.fsdecode(source) if isinstance(source, os.PathLike) else source
    shape = board or STANDARD
    if isinstance(source, Agent):
        check_options(source.name, reading, {"seat"})
        if board not in (None, source.graph.board):
            raise InputError(f"{source.name} plays on {source.graph.board}, not on {board}.")
        yield source
    elif not isinstance(source, str):
        name = name or getattr(source, "__name__", f"the {type(source).__name__}")
        if is_player(source):
            with in_place(name, source, shape, reading) as code:
                yield code
        else:
            yield read_object(name, source, graph_of(shape), reading)
    elif is_ours(source, reading):
        check_options(source, reading, {"seat"})
        yield _load_ours(source, board)
    elif named := code_source(source, reading):
        with in_child(named, shape, reading, progress) as found:
            yield found
    else:
        graph, path = graph_of(shape), source_file(source)
        yield read_object(source, load(path, graph), graph, reading, path)


def playing_notes(agent: LiveAgent) -> list[str]:
    """What to know before watching an agent play in both seats."""
    about = agent.remarks().notes
    notes = [f"{agent.name}: {' '.join(about)}"] if about else []
    if len(agent.seats) == 1 and agent.is_listed:
        (seat,) = agent.seats
        notes.append(
            f"{agent.name} is an agent for {seat}. As {_OTHER_SEAT[seat]} it plays uniformly at "
            "random wherever it knows nothing."
        )
    return notes


def source_file(spec: str) -> Path:
    """The file behind an agent such as `table.json` or `file.py:function`. It may not exist."""
    name = split_hunters(spec)[1]
    if name.startswith(CHECKPOINT):
        return find_checkpoint(name)
    return command_files(name)[0] if name.startswith(COMMAND) else split_member(name)[0]


def named_files(spec: str, reading: Reading) -> list[Path]:
    """The agent's file, or a command's files and program; and the reader's. A player has none."""
    name = split_hunters(spec)[1]
    if name in PLAYERS or is_live_player(name):
        return []
    files = command_files(name) if name.startswith(COMMAND) else [source_file(spec)]
    return [*files, split_member(reading.reader)[0]] if reading.reader else files


def is_ours(source: Any, reading: Reading) -> bool:
    """Whether this is a built-in player, a checkpoint, or an agent that is already loaded."""
    if isinstance(source, str | os.PathLike):
        return not (reading.reader or _is_outside(os.fsdecode(source)))
    return isinstance(source, Agent)


def _is_outside(spec: str) -> bool:
    """Whether an agent is someone's table or code. One that is nothing at all is refused."""
    name = split_hunters(spec)[1]
    if name in PLAYERS or is_live_player(name) or name.startswith(CHECKPOINT):
        return False
    if name.startswith(COMMAND):
        return True
    if name == TRAINED:
        raise InputError(f"only the tournament has {name}. Write {CHECKPOINT}EPISODES.")
    path = source_file(name)
    try:
        if not (path.suffix or path.is_file() or len(path.parts) > 1):
            raise unknown(
                "agent",
                name,
                [*PLAYERS, f"{SEARCH}N", f"{HUNTER}NAME", f"{CHECKPOINT}N", "a file"],
            )
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. Give the path of one.")
        return not is_checkpoint(path)
    except OSError as error:
        raise InputError(
            f"can't read {str(path)[:200]}: {error.strerror}. Check the path."
        ) from None


def _load_ours(name: str, board: Board | None) -> Agent:
    if name in PLAYERS:
        return player(name, graph_of(board or STANDARD))
    if is_live_player(name):
        graph = graph_of(board or STANDARD)
        policy, asked, _ = walk(graph, live_player(name, graph.board).answer)
        return Agent(name, graph, (policy > 0).astype(float), policy, asked)
    training = load_checkpoint(source_file(name))
    agent = training.agent(name)
    agent = replace(agent, notes=(training.origin, *agent.notes))
    if board not in (None, agent.graph.board):
        raise InputError(f"{name} was trained on {agent.graph.board}, not on {board}.")
    return agent
