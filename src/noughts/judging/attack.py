"""Looking for a loss by playing: one lost game settles what a walk might take years to reach."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from math import log
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy as np

from noughts.agents.agent import Agent
from noughts.agents.walk import SLOW_SECONDS, Answer, Paced, legal_chances
from noughts.core.game import Line, Oracle
from noughts.support.arrays import Boards, Floats

_NODES_A_TURN = 100_000  # for the solver, in the first guided game; the n-th gets n times as many
_MOST_GAMES_AT_ONCE = 1024
_MOVES_TIMED = 9


class _Effort(NamedTuple):
    depth: int  # plies of lookahead
    nodes: int  # for the solver to spend on each move


class Attack:
    """Each way to attack yields None after every ply, and a line whenever the agent loses."""

    def __init__(self, agent: Agent, sample: Paced, side: int, solver: Oracle) -> None:
        self._agent, self._sample, self._side, self._solver = agent, sample, side, solver
        self._game, self._width = agent.game, max(2, agent.game.scale.moves)
        self.asked = 0  # in guided games
        self._seconds: list[float] = []  # of its first answers in guided games

    @property
    def is_slow(self) -> bool:
        """Whether the agent is, which is assumed until it has made a few moves."""
        return len(self._seconds) < 3 or median(self._seconds) > SLOW_SECONDS

    def guided(self) -> Iterator[Line | None]:
        """Real games, one at a time and with ever more thought, for a slow or strong agent."""
        rng = np.random.default_rng(0)
        for number in count(1):
            effort = _Effort(self._depth(6e6), number * _NODES_A_TURN // self._width)
            with self._agent.new_game() as answer:
                yield from self._games(partial(self._timed, answer), 1, effort, rng)

    def _timed(self, answer: Answer, boards: Boards) -> Floats:
        began, chances = perf_counter(), answer(boards)
        self.asked += 1
        self._seconds = [*self._seconds, perf_counter() - began][:_MOVES_TIMED]
        return chances

    def broad(self) -> Iterator[Line | None]:
        """Many games with little thought, for an agent that is quick and seldom slips."""
        rng = np.random.default_rng(1)
        while True:
            games = min(self._sample.batch, _MOST_GAMES_AT_ONCE)
            yield from self._games(self._sample, games, _Effort(self._depth(3e3), 0), rng)

    def _depth(self, lines: float) -> int:
        """How deep a tree of about so many lines of play goes."""
        return max(2, int(log(lines / self._game.scale.node_cost, self._width)))

    def _games(
        self, answer: Answer, games: int, effort: _Effort, rng: np.random.Generator
    ) -> Iterator[Line | None]:
        game = self._game
        boards, lines = game.start(games), np.zeros((games, 0), dtype=np.int64)
        # From nearly always the best-rated move, to any that doesn't lose by force.
        noise = 10 ** rng.uniform(-2, 0.5, (games, 1))
        while len(boards) and lines.shape[1] < game.most_plies:
            options, own = game.legal(boards), game.turns(boards) == self._side
            if own.any():
                chances, forfeits = legal_chances(game, answer, boards[own])
                if forfeits.any():
                    yield lines[own][forfeits.argmax()].tolist()
                    return
                options[own] = chances > 0
            appeal = np.zeros(options.shape)
            if not own.all() or (options.sum(axis=1) > 1).any():
                # When the agent may play several moves, the attack assumes its worst one.
                appeal = np.where(own, -1, 1)[:, None] * self._scores(boards, effort, noise, rng)
            actions = np.where(options, appeal, -np.inf).argmax(axis=1)
            boards, lines = game.after(boards, actions), np.column_stack([lines, actions + 1])
            lost = game.results(boards) == -self._side
            yield lines[lost.argmax()].tolist() if lost.any() else None
            going = game.legal(boards).any(axis=1)
            boards, lines, noise = boards[going], lines[going], noise[going]

    def _scores(
        self, boards: Boards, effort: _Effort, noise: Floats, rng: np.random.Generator
    ) -> Floats:
        """For the mover: what the solver proves comes first, then threats, then a blurred guess."""
        ratings = self._game.look_ahead(boards, effort.depth)
        blurred = (ratings + noise * rng.uniform(-1, 1, ratings.shape)) / (1 + noise)
        scores = np.where(abs(ratings) >= 1, ratings, blurred)
        if effort.nodes:
            values = self._solver.move_values(boards, effort.nodes, self._sample.seconds_left)
            scores += 1000.0 * np.where(abs(values) == 1, values, 0)
        return scores
