"""Search on top of an agent's values, against plain recursion."""

import math
from pathlib import Path

import pytest

import noughts
from noughts.games.lines.board import STANDARD
from noughts.learning.catalog import make_learner
from noughts.learning.checkpoint import save_checkpoint
from noughts.learning.networks.export import onnx_bytes
from noughts.learning.training import Training

from referee import Referee, after, mover

REFEREE = Referee()
TEXTS = sorted(text for text in REFEREE.reached() if REFEREE.free(text))[::47]
BOT = """
import random, zlib

def number(text):
    return zlib.crc32(text.encode()) / 2**31 - 1

def values(board: str):
    return [number(board + str(square)) for square in range(9)]

def with_head(board: str):
    return values(board), number(board)

def noisy(board: str):
    shift = random.choice([0, 0.001])
    return [value + shift for value in values(board)]

def move(board: str):
    return board.index(".")
"""
exec(BOT, CODE := {})


@pytest.fixture(autouse=True)
def _bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)


def guess(name, text):
    best = max(CODE["values"](text)[square] for square in REFEREE.free(text))
    return best if name == "values" else CODE["number"](text)


def load(spec):
    return noughts.load(f"bot.py:{spec}", receives="text", answers="values")


def minimax(name, text, depth):
    """For the side to move."""
    if not REFEREE.free(text):
        return REFEREE.value(text, mover(text)) * (2 + depth)
    if not depth:
        return guess(name, text)
    return max(-minimax(name, after(text, square), depth - 1) for square in REFEREE.free(text))


@pytest.mark.parametrize(("name", "depth"), [("values", 1), ("with_head", 3)])
def test_search_is_minimax_over_its_values(name, depth):
    agent = load(f"{name}+search:{depth}")
    for text in TEXTS:
        worth = {s + 1: -minimax(name, after(text, s), depth - 1) for s in REFEREE.free(text)}
        assert agent.moves(text) == [s for s in worth if worth[s] == max(worth.values())]


def simulate(tree, text):
    """One simulation of PUCT. Returns the value for the side to move."""
    free = REFEREE.free(text)
    if not free:
        return REFEREE.value(text, mover(text))
    if not tree:
        tree.update({square: [0, 0.0, {}] for square in free})
        return guess("with_head", text)
    weights = {square: math.exp(CODE["values"](text)[square]) for square in free}
    scale = 1.5 * math.sqrt(1 + sum(edge[0] for edge in tree.values())) / sum(weights.values())
    square = max(
        free, key=lambda s: tree[s][1] / max(tree[s][0], 1) + scale * weights[s] / (1 + tree[s][0])
    )
    value = -simulate(tree[square][2], after(text, square))
    tree[square][:2] = tree[square][0] + 1, tree[square][1] + value
    return value


def test_mcts_is_puct():
    agent = load("with_head+mcts:12")
    for text in TEXTS:
        tree = {}
        for _ in range(13):
            simulate(tree, text)
        rank = {s + 1: (n, total / max(n, 1)) for s, (n, total, _) in tree.items()}
        assert agent.moves(text) == [s for s in rank if rank[s] == max(rank.values())], text


def test_a_full_search_is_proved_unless_the_values_vary():
    assert noughts.verify(load("values+search:9")).evidence == "played"
    assert noughts.verify(load("values+search:1")).unbeatable is False
    assert noughts.verify(load("noisy+search:9")).stopped_by == "sampled"


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("bot.py:move+search:2", "gives no values"),
        ("random+mcts:5", "gives no values"),
        ("bot.py:values+mcts:many", "mcts"),
        ("bot.py:values+corrections", "after a checkpoint"),
    ],
)
def test_what_cannot_be_searched_is_refused(spec, said):
    with pytest.raises(noughts.InputError, match=said):
        noughts.load(spec)


@pytest.mark.slow
@pytest.mark.xdist_group("networks")
def test_an_export_searches_as_its_checkpoint_does():
    training = Training(STANDARD, make_learner({"method": "alphazero"}), 1)
    training.advance_to(60)
    save_checkpoint(training, Path("c.npz"))
    Path("c.onnx").write_bytes(onnx_bytes(training))
    blunders = []
    for suffix in ("", "+mcts:0", "+mcts:30", "+search:2"):
        ours, exported = (noughts.mistakes(name + suffix) for name in ("c.npz", "c.onnx"))
        assert ours.equals(exported)
        blunders.append((ours.kind == "blunder").sum())
    assert blunders[0] == blunders[1] > max(blunders[2:])
