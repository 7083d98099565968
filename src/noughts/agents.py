"""From what a user types as AGENT to the agent."""

from pathlib import Path

from noughts.errors import InputError, unknown
from noughts.fields import checked, whole_number
from noughts.game.agent import Agent
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.learning.checkpoint import load_checkpoint
from noughts.locations import CACHE, LATEST_RUN
from noughts.players.catalog import HUNTER, PLAYERS, hunt, player, split_hunters

_CHECKPOINT = "checkpoint:"


def load_pair(first: str, second: str, board: Board | str | None = None) -> tuple[Agent, Agent]:
    """Two agents on one board: the one given, or else that of a checkpoint among them."""
    if split_hunters(first)[1] in PLAYERS:
        later = load_agent(second, board=board)
        return load_agent(first, board=later.graph.board), later
    earlier = load_agent(first, board=board)
    return earlier, load_agent(second, board=earlier.graph.board)


def load_agent(spec: str, board: Board | str | None = None) -> Agent:
    """Without a `board`, a checkpoint plays on its own and anything else on the standard one."""
    board = checked("board", Board | None, board)
    hunters, name = split_hunters(spec)
    if name in PLAYERS:
        return player(spec, graph_of(board or STANDARD))
    path = _latest_checkpoint(name) if name.startswith(_CHECKPOINT) else Path(name)
    if not path.is_file():
        raise unknown("agent", name, [*PLAYERS, f"{HUNTER}NAME", f"{_CHECKPOINT}N", "a file"])
    agent = load_checkpoint(path).agent(name)
    if board not in (None, agent.graph.board):
        raise InputError(f"{name} was trained on {agent.graph.board}, not on {board}.")
    return hunt(agent, hunters)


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
