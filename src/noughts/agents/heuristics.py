"""The players that go by lines: win or block, and Aidan Takami's two bots from his prose."""

from typing import NamedTuple

import numpy as np

from noughts.compiled import compiled
from noughts.core.graph import Graph
from noughts.core.minimax import move_values
from noughts.core.odds import greedy
from noughts.games.lines import rules
from noughts.games.lines.board import Board, board_of
from noughts.games.lines.grid import lines_of
from noughts.support.arrays import Bools, Floats, Ints, Masks

WINS, BLOCKS = 1.0, 0.5

_CENTRE, _LAST_CORNER = 4, 8


def heuristic(graph: Graph) -> Floats:
    """Win now; else block; else any. Under misère, any square that completes no line."""
    return _per_move(graph, *tactics(board_of(graph), *graph.game.keys_of(graph.code)))


def tactics(board: Board, x: Masks, o: Masks) -> tuple[Masks, Masks]:
    """Per position: the squares that it likes best, and those that it likes next."""
    mine, theirs = rules.movers_first(x, o)
    if board.misere:
        return ~rules.completing(board, mine), np.zeros_like(mine)
    return rules.completing(board, mine), rules.completing(board, theirs)


@compiled
def _per_move(graph: Graph, best: Masks, next_best: Masks) -> Floats:
    ratings = np.zeros(len(graph.child))
    for position in range(len(graph.code)):
        for move in range(graph.first[position], graph.first[position + 1]):
            bit = np.uint64(1) << np.uint64(graph.action[move])
            if best[position] & bit:
                ratings[move] = WINS
            elif next_best[position] & bit:
                ratings[move] = BLOCKS
    return ratings


class _Moves(NamedTuple):
    """What the bots look at, per move."""

    turn: Ints  # which of its own turns this is, from 1
    best_open_line: Ints  # most own marks on a line through the square that it can still win, or -1
    blocks: Bools


def cpu1(graph: Graph) -> Floats:
    """The centre or square 9; an opening book for turns 2 and 3; then as `heuristic`."""
    moves, tactics = _look(graph), heuristic(graph)
    opening = 2.0 * (graph.action == _CENTRE) + (graph.action == _LAST_CORNER)
    safe = greedy(graph, move_values(graph).astype(np.float64)) > 0
    threatens = moves.best_open_line == 1
    preference = np.where(tactics > 0, 2 + 2 * tactics, safe * (1 + threatens))
    book = preference - graph.action / 10  # of equals, the lowest-numbered square
    return _chosen(graph, np.select([moves.turn == 1, moves.turn <= 3], [opening, book], tactics))


def cpu2(graph: Graph) -> Floats:
    """Any opening; then block, even before winning; else extend its best open line."""
    moves = _look(graph)
    preference = np.where(moves.blocks, 3.0, moves.best_open_line)
    return _chosen(graph, np.where(moves.turn == 1, 0.0, preference))


def _look(graph: Graph) -> _Moves:
    mine, theirs = map(graph.per_move, rules.movers_first(*graph.game.keys_of(graph.code)))
    bit = np.uint64(1) << graph.action.astype(np.uint64)

    lines = np.array(lines_of(board_of(graph)), dtype=np.uint64)[:, None]
    is_open = (lines & bit != 0) & (lines & theirs == 0)
    own_marks = np.bitwise_count(lines & mine).astype(np.int64)
    return _Moves(
        turn=np.bitwise_count(mine) + 1,
        best_open_line=np.where(is_open, own_marks, -1).max(axis=0),
        blocks=rules.has_line(board_of(graph), theirs | bit),
    )


def _chosen(graph: Graph, preference: Floats) -> Floats:
    """1 for the moves that the bot may play and 0 for the rest: it has no finer opinion."""
    return (greedy(graph, preference) > 0).astype(np.float64)
