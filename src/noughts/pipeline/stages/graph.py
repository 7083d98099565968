"""Enumerate the board's positions, once for all the jobs that follow."""

from pathlib import Path

from noughts.game.board import Board
from noughts.game.graph import build_graph
from noughts.game.storage import save_graph


def graph(board: Board, arrays: list[Path]) -> None:
    save_graph(build_graph(board), arrays)
