"""Malick Sarr's two kinds of random game. Results come in the order X wins, draw, O wins.

`fill` gives every square to X or O by a coin flip. `alternate` plays random moves in turn.
"""

import numpy as np

from noughts.compiled import compiled, kernel
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.judging.odds import game_odds
from noughts.randomness import Rng, below, next_word
from noughts.support.arrays import Floats, Ints

VARIATIONS = ("fill", "alternate")
_LANES = 64


def fill_results(board: Board) -> Ints:
    """For each mask of X's squares on a full board: 1 if only X has a line, -1 if only O has."""
    has_line = board.has_line().astype(np.int8)
    return has_line - has_line[::-1]  # O's mask is the complement of X's


def exact_odds(graph: Graph, variation: str) -> Floats:
    if variation == "fill":
        results = fill_results(graph.board)
        return np.bincount(1 - results, minlength=3) / len(results)
    any_move = greedy(graph, np.zeros(len(graph.child)))
    return np.array(game_odds(graph, any_move, any_move))


def play(graph: Graph, variation: str, games: int, rng: Rng) -> Ints:
    """The count of each result."""
    counts = np.zeros(3, dtype=np.int64)
    if variation == "fill":
        _fill(fill_results(graph.board), games, rng, counts)
    else:
        _alternate(graph.unsigned(), games, rng, counts)
    return counts


@kernel
def _fill(results: Ints, games: int, rng: Rng, counts: Ints) -> None:
    for _ in range(games):
        counts[1 - results[next_word(rng) & np.uint64(len(results) - 1)]] += 1


@compiled
def _alternate(graph: Graph, games: int, state: Rng, counts: Ints) -> None:
    # One game is a chain of lookups that each wait for the last. Several games in step keep
    # the processor busy, as long as nothing branches on whether one has finished.
    rng = state.copy()
    for done in range(0, games, _LANES):
        positions = np.zeros(min(_LANES, games - done), dtype=np.uint32)
        for _ in range(len(graph.ply_start) - 2):
            for lane, position in enumerate(positions):
                first = graph.first[position]
                choices = np.int64(graph.first[position + 1]) - first
                child = graph.child[np.uint32(first + below(rng, choices) - (choices == 0))]
                positions[lane] = max(position, child * (choices > 0))  # a child comes later
        for position in positions:
            counts[np.uint8(1 - graph.result[position])] += 1
    state[0] = rng[0]
