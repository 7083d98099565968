"""Someone's agent, move by move: its mistakes, or what it does in given positions."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from noughts.game.board import STANDARD, Board
from noughts.judging.mistakes import Mistake, mistakes, moves_at
from noughts.judging.verdict import judge
from noughts.reading.code.child import Progress
from noughts.reading.names import is_ours, load_agent
from noughts.reading.options import Reading
from noughts.support.arrays import Boards


class Review(NamedTuple):
    board: Board
    rows: Iterator[Mistake]
    caveats: list[str]  # as a verdict has them


def reviewed(
    source: Any,
    board: Board | None,
    reading: Reading,
    positions: Callable[[Board], Boards] | None = None,
    name: str | None = None,
    progress: Progress | None = None,
) -> Review:
    """`positions` reads them once the board is known, since a checkpoint brings its own."""
    if is_ours(source, reading):
        source = load_agent(source, board, reading)
        board = source.graph.board
    boards = positions(board or STANDARD) if positions else None
    agent = load_agent(source, board, reading, name=name, progress=progress, also=boards)
    rows = mistakes(agent) if boards is None else moves_at(agent, agent.graph.locate(boards))
    return Review(agent.graph.board, rows, judge(agent, opponents=()).caveats)
