from itertools import islice

import numpy as np
import pytest
from scipy.stats import chisquare

from noughts.games.lines.rules import has_line
from noughts.judging import random_games
from noughts.randomness import stream
from noughts.replication.reruns import r_uniforms, replay_post

EXACT = {"fill": [198 / 512, 116 / 512, 198 / 512], "alternate": [737 / 1260, 8 / 63, 121 / 420]}


@pytest.mark.parametrize("variation", EXACT)
def test_the_exact_odds(graph, variation):
    assert random_games.exact_odds(graph, variation) == pytest.approx(EXACT[variation], abs=1e-12)


def test_the_two_kinds_of_drawn_filling(graph):
    x = has_line(graph.game, np.arange(512, dtype=np.uint64))
    o = x[::-1]
    assert ((x & o).sum(), (~x & ~o).sum()) == (84, 32)


@pytest.mark.parametrize("variation", EXACT)
@pytest.mark.parametrize("games", [1001, 2_000_000])
def test_simulated_games_follow_the_exact_odds(graph, variation, games):
    counts = random_games.play(graph, variation, games, stream(1))
    assert counts.sum() == games
    assert chisquare(counts, [games * p for p in EXACT[variation]]).pvalue > 0.001


@pytest.mark.parametrize("variation", EXACT)
def test_a_stream_moves_on(graph, variation):
    rng = stream(1)
    first, second = (random_games.play(graph, variation, 9999, rng).tolist() for _ in range(2))
    assert first != second
    assert first == random_games.play(graph, variation, 9999, stream(1)).tolist()


def test_the_uniforms_are_those_of_r():
    expected = [0.57660366, 0.22307286, 0.33189659]
    assert list(islice(r_uniforms(23), 3)) == pytest.approx(expected, abs=1e-8)


def test_all_twelve_published_counts_come_out(graph):
    assert {run: (x, o, draws) for run, (x, draws, o) in replay_post(graph).items()} == {
        ("fill", 100): (44, 32, 24),
        ("fill", 10_000): (3900, 3851, 2249),
        ("alternate", 100): (61, 26, 13),
        ("alternate", 10_000): (5758, 2979, 1263),
    }
