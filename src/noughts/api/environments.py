"""The two environments. Their libraries are an extra, so each is imported when it is asked for."""

from importlib.util import find_spec
from typing import Any

from noughts.adapters.choice import chosen_seats
from noughts.adapters.options import make_reading
from noughts.api.agents import load
from noughts.fields import checked
from noughts.game.board import STANDARD, Board
from noughts.support.errors import InputError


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
