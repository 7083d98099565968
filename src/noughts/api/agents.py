"""Loading an agent, judging it, and playing it in an environment."""

import os
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from noughts.adapters.chances import chosen_seats
from noughts.adapters.loading import load_agent
from noughts.adapters.options import Reading, make_reading
from noughts.agents.agent import Agent
from noughts.api.solving import Seconds
from noughts.api.verifying import reviewed, verified
from noughts.core.odds import Odds, odds_by_seat
from noughts.fields import checked
from noughts.games.catalog import game_of
from noughts.games.lines.board import STANDARD, Board
from noughts.games.positions import as_several, parse_positions
from noughts.judging.mistakes import header
from noughts.judging.verdict import Verdict
from noughts.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def load(agent: Any, *, name: str | None = None, board: Any = None, **options: Any) -> Agent:
    """An agent from a name, a path, a table in memory, a function, a class or an OpenSpiel policy.

    `board` is a size such as "3x4x3", "file.py:Class", or an instance of such a class. The
    `options` are those of `noughts verify`, such as `seat="X"` or `count_from=1`. Code is taken as
    it is now, so later changes to it don't count.
    """
    source, reading = _with_reading(agent, options)
    loaded = load_agent(source, game_of(board), reading, name)
    return loaded.tabulated() if loaded.game.is_small else loaded


def verify(
    agent: Any,
    *,
    name: str | None = None,
    board: Any = None,
    budget: float | None = None,
    **options: Any,
) -> Verdict:
    """Prove an agent unbeatable, or find how to beat it. The arguments are those of `load`.

    If `budget` seconds run out first, `unbeatable` is None and the verdict is false. The default
    is no limit on up to 16 squares, and 300 on more.
    """
    source, reading = _with_reading(agent, options)
    shape, seconds = (
        game_of(board),
        checked("budget", Seconds | None, budget),
    )
    verdict = verified(source, shape, reading, seconds, name=name).verdict
    return verdict.with_moves(verdict.game.own_moves)


def odds(agent: Any, opponent: Any = "random", **options: Any) -> dict[str, Odds]:
    """Exact odds for each seat that the agent plays, and under "both" their mean if it has two.

    The `options` are for `agent`. An opponent that needs some comes from `load`.
    """
    ours = load(agent, **options).tabulated()
    theirs = load(opponent, board=ours.game).tabulated()
    by_seat = odds_by_seat(ours.graph, ours.policy, theirs.policy)
    return by_seat if len(ours.seats) == 2 else {seat: by_seat[seat] for seat in ours.seats}


def mistakes(agent: Any, *, at: Any = None, board: Any = None, **options: Any) -> "pd.DataFrame":
    """Every wrong move that the agent can come to make, as `noughts mistakes` lists them.

    With positions `at`, the rows are the moves that it may make there, right or wrong.
    """
    import pandas as pd

    name = options.pop("name", None)
    source, reading = _with_reading(agent, options)
    texts = None if at is None else partial(as_several, at)
    found = reviewed(
        source,
        game_of(board),
        reading,
        None if texts is None else lambda shape: parse_positions(texts(shape), shape).boards,
        name=name,
    )
    table = pd.DataFrame([row.record(found.game) for row in found.rows], columns=header(found.game))
    numbers = [
        name for name in table if str(name).startswith("played") and isinstance(found.game, Board)
    ]
    return table.astype(dict.fromkeys(numbers, "Int64"))


def _with_reading(agent: Any, options: dict[str, Any]) -> tuple[Any, Reading]:
    """A reader that is given as a function runs in this process."""
    if callable(options.get("reader")):
        agent = options.pop("reader")(os.fsdecode(agent))
    return agent, make_reading(options)


def env(board: Any = None, opponent: Any = "random", seat: str = "both", **options: Any) -> Any:
    """A Gymnasium environment against any agent that `load` takes, with its `options`.

    `seat` is the learner's: "X", "O", or "both" for a draw between them in each game.
    """
    _require("gymnasium")
    from noughts.envs.one_player import OnePlayerEnv

    if options.pop("render_mode", None) not in (None, "ansi"):
        raise InputError('render_mode: the only one is "ansi", in which `render` returns text.')
    seats = chosen_seats(make_reading({"seat": seat}))
    return OnePlayerEnv(load(opponent, board=board, **options), seats)


def pettingzoo_env(board: Any = None) -> Any:
    """A PettingZoo environment for two players, who take turns."""
    _require("pettingzoo")
    from noughts.envs.two_players import TwoPlayerEnv

    return TwoPlayerEnv(game_of(board) or STANDARD)


def _require(library: str) -> None:
    if not find_spec(library):
        raise InputError(f"this environment needs {library}. Install noughts[envs].")
