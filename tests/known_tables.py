"""Known agents as tables, and the parts from which tests write them out in other layouts."""

from functools import cache

import numpy as np

import noughts
from noughts.core.graph import graph_of
from noughts.core.odds import greedy
from noughts.games.lines.board import STANDARD

from helpers import texts_of

GRAPH = graph_of(STANDARD)
TEXTS = texts_of(GRAPH)
SWAPPED = str.maketrans("XO", "OX")


@cache
def known(name):
    """A table as {board: {square from 0: value}}."""
    kind, _, seat = name.partition(":")
    if kind in ("dense", "sparse", "young"):
        episodes = {"dense": 30_000, "sparse": 2_000, "young": 200}[kind]
        ratings = noughts.train(episodes=episodes, seed=1).ratings
    elif kind == "noise":
        ratings = np.random.default_rng(1).normal(size=len(GRAPH.child))
    else:
        ratings = noughts.load(kind).ratings
    table = {}
    for position, text in enumerate(TEXTS):
        if kind in ("noise", "cpu2") and position % 4:
            continue  # a part is as hard to read as the whole, and quicker
        values = {int(GRAPH.action[m]): float(ratings[m]) for m in GRAPH.moves(position)}
        if kind in ("sparse", "young"):
            values = {square: value for square, value in values.items() if value}
        if values and seat in ("", mover(text)):
            table[text] = values
    return table


def mover(text):
    return "X" if text.count("X") == text.count("O") else "O"


def assert_plays(agent, table):
    ratings = np.zeros(len(GRAPH.child))
    for position, text in enumerate(TEXTS):
        for move in GRAPH.moves(position) if text in table else ():
            ratings[move] = table[text].get(GRAPH.action[move], 0)
    assert set(agent.seats) == set(map(mover, table))
    assert np.array_equal(agent.policy, greedy(GRAPH, ratings)), agent.notes


def cells(text, x=1, o=-1, blank=0):
    return [{"X": x, "O": o, ".": blank}[mark] for mark in text]


def rows(items):
    return [items[:3], items[3:6], items[6:]]


def nine(values, filler=0.0):
    return [values.get(square, filler) for square in range(9)]


def best(values):
    return [square for square, value in values.items() if value == max(values.values())]


def index(text):
    return int("".join(cells(text, "1", "2", "0")), 3)


def triples(table):
    return [(b, s, q) for b, values in table.items() for s, q in values.items()]
