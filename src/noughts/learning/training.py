"""A training run: a learner's table and random state, advanced any number of episodes."""

from functools import cached_property

import numpy as np

from noughts.game.agent import Agent, rated_agent
from noughts.game.graph import Graph
from noughts.game.symmetry import afterstates, canonical_moves
from noughts.learning.learner import Learner, Trainer
from noughts.randomness import stream
from noughts.support.arrays import Bools, Floats, Ints, Records

_EPISODES_PER_CALL = 1 << 22  # compiled code hears Ctrl-C only when it returns


def table_entries(graph: Graph, learner: Learner) -> Ints:
    """Per move: its entry in the learner's table. Entries are numbered without gaps."""
    if learner.shares_afterstates:
        shared = afterstates(graph, learner.symmetry)
    elif learner.symmetry:
        shared = canonical_moves(graph)
    else:
        return np.arange(len(graph.child), dtype=np.int32)
    used = np.zeros(shared.max() + 1, dtype=np.bool_)
    used[shared] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[shared]


class Training:
    """One learner on one board, at some episode of the run of some seed."""

    def __init__(self, graph: Graph, learner: Learner, seed: int) -> None:
        self.graph = graph
        self.learner = learner
        self.entry = table_entries(graph, learner)
        self.restart(seed)

    def restart(self, seed: int) -> None:
        self.seed = seed
        self.episodes = 0
        self.rng = stream(seed, "train")
        self.table: Records = np.full(self.entry.max() + 1, self.learner.blank)

    @cached_property
    def _trainer(self) -> Trainer:
        return self.learner.trainer(self.graph, self.entry.view(np.uint32))  # see Graph.unsigned

    def advance_to(self, episodes: int) -> None:
        while self.episodes < episodes:
            stop = min(episodes, self.episodes + _EPISODES_PER_CALL)
            self._trainer(self.table, self.rng, self.episodes, stop)
            self.episodes = stop

    def learned(self) -> Bools:
        """Per entry: whether training has touched it."""
        touched: Bools = self.table != self.learner.blank
        return touched

    def ratings(self) -> Floats:
        return self.learner.rate(self.table)[self.entry]

    def known(self) -> Bools:
        return self.graph.any_move(self.learned()[self.entry])

    def agent(self, name: str) -> Agent:
        return rated_agent(name, self.graph, self.ratings(), self.known())
