"""From what a user types as AGENT to the agent."""

import os
import re
from dataclasses import replace
from pathlib import Path

from noughts.fields import checked, whole_number
from noughts.game.agent import Agent
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.learning.catalog import make_learner, presets
from noughts.learning.checkpoint import is_checkpoint, load_checkpoint
from noughts.learning.training import Training
from noughts.players.catalog import HUNTER, PLAYERS, TRAINED, hunt, player, split_hunters
from noughts.reading.choice import chosen_seats, seated
from noughts.reading.options import Reading
from noughts.reading.reader import check_options, read_file
from noughts.support.errors import InputError, unknown
from noughts.support.locations import CACHE, LATEST_RUN
from noughts.support.wording import count

_CHECKPOINT = "checkpoint:"
_FUNCTION = re.compile(r"(.+\.py):([^:/\\]*)", re.S)
_OTHER_SEAT = {"X": "O", "O": "X"}


def load_pair(
    first: str, second: str, board: Board | str | None = None, reading: Reading | None = None
) -> tuple[Agent, Agent]:
    """Two agents on one board: the one given, or else that of a checkpoint among them.

    The `reading` is for those that are tables or functions, if either is.
    """
    outside = _is_outside(first), _is_outside(second)
    readings = [reading if wanted or not any(outside) else None for wanted in outside]
    if outside[0] or split_hunters(first)[1] in PLAYERS:
        later = load_agent(second, board, readings[1])
        return load_agent(first, later.graph.board, readings[0]), later
    earlier = load_agent(first, board, readings[0])
    return earlier, load_agent(second, earlier.graph.board, readings[1])


def load_agent(
    spec: str, board: Board | str | None = None, reading: Reading | None = None
) -> Agent:
    """Without a `board`, a checkpoint plays on its own and anything else on the standard one."""
    board, reading = checked("board", Board | None, board), reading or Reading()
    hunters, name = split_hunters(spec)
    if _is_outside(name):
        # The seat is the hunter's, so its prey has the other.
        seat = _OTHER_SEAT.get(str(reading.seat), reading.seat) if hunters % 2 else reading.seat
        graph, as_prey = graph_of(board or STANDARD), reading.model_copy(update={"seat": seat})
        agent = read_file(name, source_file(name), _split_function(name)[1], graph, as_prey)
    else:
        check_options(name, reading, {"seat"})
        agent = _load_ours(name, board)
    if hunters:
        about_prey = (f"About {name}:", *agent.notes) if agent.notes else ()
        agent = replace(hunt(agent, hunters), notes=about_prey)
    return seated(agent, chosen_seats(reading, agent.seats))


def playing_notes(agent: Agent) -> list[str]:
    """What to know before watching an agent play in both seats."""
    notes = [f"{agent.name}: {' '.join(agent.notes)}"] if agent.notes else []
    if len(agent.seats) == 1:
        (seat,) = agent.seats
        notes.append(
            f"{agent.name} is an agent for {seat}. As {_OTHER_SEAT[seat]} it plays uniformly at "
            "random wherever it knows nothing."
        )
    return notes


def source_file(spec: str) -> Path:
    """The file behind an agent such as `table.json` or `file.py:function`. It may not exist."""
    name = split_hunters(spec)[1]
    if name.startswith(_CHECKPOINT):
        return _latest_checkpoint(name)
    return Path(os.path.expanduser(_split_function(name)[0]))  # noqa: PTH111 (Path's raises)


def _split_function(name: str) -> tuple[str, str | None]:
    found = _FUNCTION.fullmatch(name)
    return (found[1], found[2]) if found else (name, None)


def _is_outside(spec: str) -> bool:
    """Whether an agent is someone's table or function. One that is nothing at all is refused."""
    name = split_hunters(spec)[1]
    if name in PLAYERS or name.startswith(_CHECKPOINT):
        return False
    if name == TRAINED:
        raise InputError(f"only the tournament has {name}. Write {_CHECKPOINT}EPISODES.")
    path = source_file(name)
    try:
        if path.suffix == ".py" and path.is_file() and not _split_function(name)[1]:
            raise InputError(f"{path} is a Python file. Name its function, as in {path}:move.")
        if not (path.suffix or path.is_file() or len(path.parts) > 1):
            raise unknown("agent", name, [*PLAYERS, f"{HUNTER}NAME", f"{_CHECKPOINT}N", "a file"])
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
    training = load_checkpoint(source_file(name))
    agent = replace(training.agent(name), notes=(_origin(training),))
    if board not in (None, agent.graph.board):
        raise InputError(f"{name} was trained on {agent.graph.board}, not on {board}.")
    return agent


def _origin(training: Training) -> str:
    """`checkpoint:N` follows the latest run, so say which that was."""
    same = (name for name, built in presets().items() if make_learner(built) == training.learner)
    learner = next(same, f"a changed {training.learner.method} learner")
    return (
        f"Trained as {learner}, from seed {training.seed}, for {count(training.episodes, 'game')}."
    )


def _latest_checkpoint(name: str) -> Path:
    try:
        episodes = whole_number(name.removeprefix(_CHECKPOINT))
    except InputError as error:
        raise InputError(f"the N of {_CHECKPOINT}N {error}") from None
    key = LATEST_RUN.read_text("utf-8", "replace") if LATEST_RUN.is_file() else "none"
    saved = {int(file.stem): file for file in (CACHE / "train" / key).glob("[0-9]*.npz")}
    if not saved:
        raise InputError("no agent has been trained in this folder. Run `noughts run training`.")
    if episodes not in saved:
        counts = ", ".join(map(str, sorted(saved)))
        raise InputError(f"the latest run has no checkpoint at {episodes}. Choose from: {counts}.")
    return saved[episodes]
