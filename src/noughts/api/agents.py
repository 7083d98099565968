"""Loading an agent, judging it, and playing it in an environment."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from noughts.adapters.chances import chosen_seats
from noughts.adapters.loading import load_agent
from noughts.adapters.options import Reading, make_reading
from noughts.agents.agent import Agent
from noughts.api.solving import Seconds
from noughts.api.verifying import reviewed, verified
from noughts.core.odds import Odds, odds_by_seat
from noughts.core.positions import parse_positions
from noughts.fields import checked
from noughts.games.lines.board import STANDARD, Board
from noughts.games.lines.listing import is_small
from noughts.judging.mistakes import header
from noughts.judging.verdict import Verdict
from noughts.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def load(agent: Any, *, name: str | None = None, board: str | None = None, **options: Any) -> Agent:
    """An agent from a name, a path, a table in memory, a function, a class or an OpenSpiel policy.

    `board` is a size such as "3x4x3". The `options` are those of `noughts verify`, such as
    `seat="X"` or `count_from=1`. Code is taken as it is now, so later changes to it don't count.
    """
    source, reading = _with_reading(agent, options)
    loaded = load_agent(source, checked("board", Board | None, board), reading, name)
    return loaded.tabulated() if is_small(loaded.board) else loaded


def verify(
    agent: Any,
    *,
    name: str | None = None,
    board: str | None = None,
    budget: float | None = None,
    **options: Any,
) -> Verdict:
    """Prove an agent unbeatable, or find how to beat it. The arguments are those of `load`.

    If `budget` seconds run out first, `unbeatable` is None and the verdict is false. The default
    is no limit on up to 16 squares, and 300 on more.
    """
    source, reading = _with_reading(agent, options)
    shape, seconds = (
        checked("board", Board | None, board),
        checked("budget", Seconds | None, budget),
    )
    return verified(source, shape, reading, seconds, name=name).verdict


def odds(agent: Any, opponent: Any = "random", **options: Any) -> dict[str, Odds]:
    """Exact odds for each seat that the agent plays, and under "both" their mean if it has two.

    The `options` are for `agent`. An opponent that needs some comes from `load`.
    """
    ours = load(agent, **options).tabulated()
    theirs = load(opponent, board=ours.board.name).tabulated()
    by_seat = odds_by_seat(ours.graph, ours.policy, theirs.policy)
    return by_seat if len(ours.seats) == 2 else {seat: by_seat[seat] for seat in ours.seats}


def mistakes(
    agent: Any, *, at: str | Iterable[str] | None = None, board: str | None = None, **options: Any
) -> "pd.DataFrame":
    """Every wrong move that the agent can come to make, as `noughts mistakes` lists them.

    With positions `at`, the rows are the moves that it may make there, right or wrong.
    """
    import pandas as pd

    name = options.pop("name", None)
    source, reading = _with_reading(agent, options)
    texts = [at] if isinstance(at, str) else at
    found = reviewed(
        source,
        checked("board", Board | None, board),
        reading,
        None if texts is None else lambda shape: parse_positions(map(str, texts), shape).boards,
        name=name,
    )
    table = pd.DataFrame(
        [row.record(found.board) for row in found.rows], columns=header(found.board)
    )
    return table.astype({column: "Int64" for column in table if str(column).startswith("played")})


def _with_reading(agent: Any, options: dict[str, Any]) -> tuple[Any, Reading]:
    """A reader that is given as a function runs in this process."""
    if callable(options.get("reader")):
        agent = options.pop("reader")(os.fsdecode(agent))
    return agent, make_reading(options)


def env(
    board: str | None = None, opponent: Any = "random", seat: str = "both", **options: Any
) -> Any:
    """A Gymnasium environment against any agent that `load` takes, with its `options`.

    `seat` is the learner's: "X", "O", or "both" for a draw between them in each game.
    """
    _require("gymnasium")
    from noughts.envs.one_player import OnePlayerEnv

    if options.pop("render_mode", None) not in (None, "ansi"):
        raise InputError('render_mode: the only one is "ansi", in which `render` returns text.')
    seats = chosen_seats(make_reading({"seat": seat}))
    return OnePlayerEnv(load(opponent, board=board, **options), seats)


def pettingzoo_env(board: str | None = None) -> Any:
    """A PettingZoo environment for two players, who take turns."""
    _require("pettingzoo")
    from noughts.envs.two_players import TwoPlayerEnv

    return TwoPlayerEnv(checked("board", Board | None, board) or STANDARD)


def _require(library: str) -> None:
    if not find_spec(library):
        raise InputError(f"this environment needs {library}. Install noughts[envs].")
