"""Someone's agent, move by move: its mistakes, or what it does in given positions."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from noughts.adapters.live import is_small, opened_live
from noughts.adapters.loading import is_ours, load_agent
from noughts.adapters.options import Reading
from noughts.game.board import STANDARD, Board
from noughts.game.size import is_listable
from noughts.judging.large.mistakes import solved_moves
from noughts.judging.mistakes import Mistake, mistakes, moves_at
from noughts.judging.pacing import Paced
from noughts.judging.verdict import judge
from noughts.judging.walk import legal_chances
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.worker.process import Progress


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
    if board and not is_small(board):
        if positions:
            return _solved(source, board, reading, positions(board), name, progress)
        if not is_listable(board):
            raise InputError(
                f"{board.name} has too many positions to find every mistake. Name some with "
                "--at or --positions, or get one losing game from `noughts verify`."
            )
    if is_ours(source, reading):
        source = load_agent(source, board, reading)
        board = source.graph.board
    boards = positions(board or STANDARD) if positions else None
    agent = load_agent(source, board, reading, name=name, progress=progress, also=boards)
    rows = mistakes(agent) if boards is None else moves_at(agent, agent.graph.locate(boards))
    return Review(agent.graph.board, rows, judge(agent, opponents=()).caveats)


def _solved(
    source: Any,
    board: Board,
    reading: Reading,
    boards: Boards,
    name: str | None,
    progress: Progress | None,
) -> Review:
    """The agent is asked about these boards alone, and the solver scores its moves."""
    with opened_live(source, board, reading, name, progress) as agent:
        chances, forfeit = legal_chances(board, Paced(agent.answer, math.inf), boards)
        remarks = agent.remarks()
    rows = solved_moves(board, boards, chances, forfeit)
    return Review(board, rows, [*remarks.caveats, *remarks.doubts])
