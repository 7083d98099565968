"""What a player sees, laid out as in PettingZoo's own tic-tac-toe and Connect Four."""

from typing import Any

import numpy as np
from gymnasium import spaces

from noughts.games.lines.board import Board
from noughts.games.lines.playthrough import Playthrough

_MARKS = np.array([[1, -1], [-1, 1]], dtype=np.int8)  # by side: its own, and its opponent's


def action_space(board: Board) -> Any:
    return spaces.Discrete(board.columns if board.gravity else board.squares)


def observation_space(board: Board) -> Any:
    planes = spaces.Box(0, 1, (board.rows, board.columns, 2), np.int8)
    mask = spaces.Box(0, 1, (action_space(board).n,), np.int8)
    return spaces.Dict({"observation": planes, "action_mask": mask})


def observe(game: Playthrough, side: int) -> dict[str, Any]:
    """Its own marks and then the opponent's. The mask is empty unless it is to move."""
    planes = game.cells.reshape(game.board.rows, -1, 1) == _MARKS[side]
    mask = game.open_actions()
    if side != game.side or game.result is not None:
        mask[:] = 0
    return {"observation": planes.view(np.int8), "action_mask": mask}


def picture(game: Playthrough) -> str:
    rows = game.cells.reshape(game.board.rows, -1).tolist()
    return "\n".join(" ".join(".XO"[mark] for mark in row) for row in rows)
