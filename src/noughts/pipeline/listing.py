"""A user's game must be listed before a run can be planned. The cache usually has the listing."""

from functools import lru_cache
from pathlib import Path

from noughts.core.game import Game
from noughts.games.catalog import GameSettings, OwnSettings
from noughts.games.lines.board import Board
from noughts.pipeline.keyed import Keyed
from noughts.pipeline.variants import Watch
from noughts.support.checksums import is_intact

GRAPH_FILE = "graph.bin"


def keyed_graph(board: GameSettings) -> Keyed:
    if isinstance(board, Board):
        return Keyed("graph.graph", board.name, board=board)
    is_declared = board.depends_on is not None or not board.files  # OpenSpiel reads none
    watch = Watch(board.name, is_declared, f'rules: "{board.name}"')
    return Keyed("graph.graph", board.name, files=board.files, watch=watch, board=board)


@lru_cache(maxsize=1)
def planned(board: OwnSettings) -> Game:
    file = Path(keyed_graph(board) / GRAPH_FILE)
    return board.opened(file if file.is_file() and is_intact(file) else None)
