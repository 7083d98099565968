"""Malick Sarr's own run, replayed draw for draw with R's generator as it was before R 3.6."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from noughts.core.graph import Graph
from noughts.games.lines.board import board_of
from noughts.judging.random_games import fill_results
from noughts.replication.published import SEED
from noughts.support.arrays import Ints


def r_uniforms(seed: int) -> Iterator[float]:
    """What `runif` returns after `set.seed(seed)`."""
    scrambled = list(accumulate(range(675), lambda s, _: (69069 * s + 1) % 2**32, initial=seed))
    twister = np.random.MT19937()
    key = np.array(scrambled[-624:], dtype=np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    while True:
        yield from (twister.random_raw(4096) / 2**32).tolist()


def replay_post(graph: Graph) -> dict[tuple[str, int], Ints]:
    """Counts of X wins, draws and O wins for each of the post's variations and sizes."""
    # The post seeds inside its first function only, so its last three runs share a stream.
    uniforms = r_uniforms(SEED)
    return {
        ("fill", 100): _fill(graph, 100, r_uniforms(SEED)),
        ("fill", 10_000): _fill(graph, 10_000, uniforms),
        ("alternate", 100): _alternate(graph, 100, uniforms),
        ("alternate", 10_000): _alternate(graph, 10_000, uniforms),
    }


def _fill(graph: Graph, games: int, uniforms: Iterator[float]) -> Ints:
    squares = range(board_of(graph).squares)
    masks = [sum(int(2 * next(uniforms)) << square for square in squares) for _ in range(games)]
    return np.bincount(1 - fill_results(board_of(graph))[masks], minlength=3)


def _alternate(graph: Graph, games: int, uniforms: Iterator[float]) -> Ints:
    counts = np.zeros(3, dtype=np.int64)
    for _ in range(games):
        position = 0
        while moves := graph.moves(position):
            position = graph.child[moves[int(len(moves) * next(uniforms))]]
        counts[1 - graph.result[position]] += 1
    return counts
