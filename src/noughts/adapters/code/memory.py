"""Code that remembers earlier turns: playing it a game at a time, and noticing that it does."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from noughts.adapters.code.asking import Code
from noughts.adapters.code.histories import History, replayed
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent
from noughts.game import rules
from noughts.game.graph import Graph
from noughts.support.arrays import Boards
from noughts.support.errors import InputError

SAMPLES = 24  # replays of a history, once the code is seen to play at random
_ATTEMPTS = 2000  # at getting it to repeat its earlier moves


class UnfinishedError(Exception):
    """The time for replaying games ran out."""


def stateful_agent(code: Code, graph: Graph, reading: Reading, seconds: float = np.inf) -> Agent:
    player = _Player(code, graph, reading, time.monotonic() + seconds)
    agent = replayed(code.name, graph, player.chances, code.seats)
    if player.is_random and not player.sampled_all:
        agent = replayed(code.name, graph, player.chances, code.seats)
    chance = (
        f"It answers at random. The proof covers the moves seen in {SAMPLES} replays of each "
        "game, so a loss is real but a rarer move may be missed."
    )
    notes = (*code.notes[:1], *agent.notes, *[chance] * player.is_random)
    return replace(agent, notes=notes, fouls=player.fouls)


def remembers(code: Code) -> bool:
    """Whether answers that varied for no reason that we saw recur after a fresh start."""
    if not code.calls.about["restarts"]:
        return code.calls.changed
    boards = np.array(code.sampler.unexplained)
    boards = np.tile(boards[rules.turns(boards) == rules.turns(boards)[0]], (16, 1))
    runs = [code.calls.ask(boards, code.guess.form, afresh=True).answers for _ in range(2)]
    return runs[0] == runs[1]


class _Player:
    def __init__(self, code: Code, graph: Graph, reading: Reading, deadline: float) -> None:
        self.code, self.graph, self.reading, self.deadline = code, graph, reading, deadline
        self.is_random, self.sampled_all = False, True
        self.fouls: dict[int, int] = {}
        self._answers: dict[History, list[Any]] = {}  # those that lead to each history

    def chances(self, history: History, legal: list[int]) -> list[float]:
        turns, answers = self._turns(history), []
        for _ in range(_ATTEMPTS):
            if time.monotonic() > self.deadline:
                raise UnfinishedError
            reply = self.code.calls.ask(turns, self.code.guess.form, afresh=True)
            follows = self._follows(history, turns, reply.answers)
            self.is_random |= bool(reply.drew) or not follows
            answers += reply.answers[-1:] * follows
            if len(answers) >= (SAMPLES if self.is_random else 1):
                break
        if not answers:
            raise InputError(
                f"{self.code.name} is too random to repeat its own games. Turn off its exploration."
            )
        self.sampled_all &= self.is_random
        sample = answers[:1], {0: answers[1:]} if answers[1:] else {}
        chances = self.code.weigh(turns[-1:], sample, self.reading).chances
        if self.reading.forfeits and (tried := self.code.fouls(turns[-1:], chances)):
            self.fouls[int(self.graph.locate(turns[-1:])[0])] = tried[0]
        found: list[float] = chances[0, legal].tolist()
        if len(answers) == 1:
            self._answers[history] = reply.answers
        return found

    def _turns(self, history: History) -> Boards:
        """The boards that it has been given in this game, up to the present one."""
        boards = np.zeros((len(history) + 1, self.code.board.squares), dtype=np.int8)
        for ply, square in enumerate(history):
            boards[ply + 1 :, square] = (-1) ** ply
        return boards[len(history) % 2 :: 2]

    def _follows(self, history: History, turns: Boards, answers: list[Any]) -> bool:
        """Whether it made the same earlier moves this time."""
        if len(turns) == 1 or answers[:-1] == self._answers.get(history[:-2]):
            return True
        chances = self.code.weigh(turns[:-1], (answers[:-1], {}), self.reading).chances
        return bool(chances[np.arange(len(chances)), history[len(history) % 2 :: 2]].all())
