"""A training run: a game, a learner and a seed, and the positions from which its games start.

Starting from `mistakes` is repair, or counter-example-guided training. Only `Starts` sees the
solver's values, and only positions leave it, in a random order.

A set of positions has shape (positions, 2): each one's two keys.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from noughts.agents.agent import Agent, Doubt, TableAgent, rated_agent
from noughts.agents.corrections import NODES_ON_TRUST, needs, walk_seat
from noughts.agents.walk import Effort
from noughts.core.game import SEATS, Game
from noughts.core.graph import Graph
from noughts.core.minimax import minimax
from noughts.core.odds import greedy
from noughts.core.proof import giving_up, prove, turns_reached
from noughts.games.positions import sample_positions
from noughts.learning.catalog import make_learner, preset_name, presets
from noughts.learning.environment import (
    Environment,
    Rate,
    greedy_walk,
    reachable_ratings,
    unfinished,
)
from noughts.learning.method import Method, Model, State, TakesStarts, agent_of
from noughts.randomness import Rng, stream, uniforms
from noughts.support.arrays import Bools, Floats, Ints, Masks
from noughts.support.wording import count

# A poor agent on a large board reaches millions of positions. Its first mistakes will do.
_PLENTY = 10_000
_MOST_REMEMBERED = 2_000_000
_MOST_RANDOM = 50_000  # positions drawn for one round on a large board

_SECONDS_PER_CALL = 1.25  # compiled code hears Ctrl-C only when it returns


class Mistakes(NamedTuple):
    positions: Masks
    is_all: bool
    is_safe: bool  # whether it is proved to secure the game's value


class Starts:
    def __init__(self, env: Environment, settings: TakesStarts) -> None:
        self.every = settings.games_between_starts(env.game)
        self._env, self._settings = env, settings
        self.earlier: Masks = np.zeros((0, 2), dtype=np.uint64)  # mistakes, the latest first

    def draw(self, model: Model, played: int, rng: Rng) -> Masks | None:
        """The first position of each of the next games. Those that start as usual have two zeros.

        None ends a run that was to go on `until_proved`, or that has nothing left to learn from.
        """
        settings = self._settings
        chances, picks = uniforms(rng, 2 * self.every).reshape(2, -1)
        if settings.repairs and not played and not self._env.game.has_graph:
            picked = _picked(self.earlier, picks)  # untrained, it goes wrong everywhere
        elif settings.repairs:
            found, is_all, is_safe = self.mistakes(model)
            if is_safe and (settings.until_proved or (model.is_frozen and not len(found))):
                return None
            if is_all and len(found):
                model.hear_of_mistakes(len(found), played)
            picked = _picked(found, picks)
            if model.is_frozen:
                self.earlier = self.earlier[:0]
                return picked
            if settings.starts_old_share:
                is_old = uniforms(rng, self.every) < settings.starts_old_share
                self.earlier = np.concatenate([found, self.earlier])[:_MOST_REMEMBERED]
                picked[is_old] = _picked(self.earlier, picks[is_old])
        elif self._env.game.has_graph:
            picked = self._masks(self._playable[(picks * len(self._playable)).astype(np.int64)])
        else:
            boards = sample_positions(self._env.game, np.zeros(min(self.every, _MOST_RANDOM)), rng)
            picked = _picked(np.column_stack(self._env.game.keys(boards)), picks)
        picked[chances >= settings.starts_share] = 0
        return picked

    def mistakes(self, model: Model) -> Mistakes:
        if self._env.game.has_graph:
            positions, is_safe = self.suboptimal(model.rate)
            return Mistakes(self._masks(positions), len(positions) <= _PLENTY, is_safe)
        agent, game = agent_of(model), self._env.game
        # A new solver each time, since what an old one knows would decide how far a limit reaches.
        solver = game.solver()
        wanted = needs(game, solver, agent.seats)
        most = min(10 * self.every, Effort().corrections)
        walks = [
            walk_seat(agent, seat, need, Effort(corrections=most), solver, NODES_ON_TRUST)
            for seat, need in (wanted or dict.fromkeys(SEATS, 0)).items()
        ]
        found = np.concatenate([walk.mistakes() for walk in walks])
        is_sure = bool(wanted) and not isinstance(model.basis(), Doubt)
        is_all = is_sure and all(walk.is_complete for walk in walks)
        return Mistakes(found, is_all, is_safe=is_all and not len(found))

    def suboptimal(self, rate: Rate) -> tuple[Ints, bool]:
        """In the graph: the positions that it can reach and then worsen."""
        graph, value = self._env.graph, self._value
        if graph.has_cycles:  # whether a move gives up a win then depends on all the others
            policy = greedy(graph, reachable_ratings(graph, rate))
            proofs = [prove(graph, value, policy, seat, with_line=False) for seat in SEATS]
            met = np.any([turns_reached(graph, policy, side) for side in SEATS.values()], axis=0)
            is_faulty = met & graph.any_move(giving_up(graph, value, policy))
            return np.flatnonzero(is_faulty), all(proof.secures_value for proof in proofs)
        found, is_safe = [], True
        for _, moves, _ in greedy_walk(graph, rate):
            before, worth = graph.parent(moves), value[graph.child[moves]]
            found.append(np.unique(before[worth != value[before]]))
            is_safe &= bool((graph.turn[before] * (worth - value[0]) >= 0).all())
            if not is_safe and sum(map(len, found)) > _PLENTY:
                break
        return np.concatenate(found), is_safe

    def _masks(self, positions: Ints) -> Masks:
        return np.column_stack(self._env.game.keys_of(self._env.graph.code[positions]))

    @cached_property
    def _value(self) -> Ints:
        return minimax(self._env.graph)

    @cached_property
    def _playable(self) -> Ints:
        return np.flatnonzero(self._env.graph.playable)


def _picked(pool: Masks, picks: Floats) -> Masks:
    if not len(pool):
        return np.zeros((len(picks), 2), dtype=np.uint64)
    return pool[(picks * len(pool)).astype(np.int64)]


class Training:
    """One learner on one game, at some episode of the run of some seed."""

    def __init__(self, game: Game | Graph, learner: Method, seed: int) -> None:
        self.env = Environment(game)
        self.game = self.env.game
        self.learner = learner = learner.adapted_to(self.game)
        learner.check_game(self.game)
        self._start = learner.starter(self.env)
        self._games_per_call = 1 + int(_SECONDS_PER_CALL / learner.seconds_per_game)
        self._starts = None
        if isinstance(learner, TakesStarts) and learner.starts != "usual":
            self._starts = Starts(self.env, learner)
        self.restart(seed)

    @property
    def graph(self) -> Graph:
        return self.env.graph

    def restart(self, seed: int) -> None:
        self.seed = seed
        self.episodes = 0
        self.played = 0  # fewer than `episodes` once it has stopped for good
        self.rng = stream(seed, "train")
        self.env.set_starts()
        if self._starts:
            self._starts.earlier = self._starts.earlier[:0]
        self.model = self._start(self.rng)

    def advance_to(self, episodes: int) -> None:
        while self.played == self.episodes < episodes:
            start = self.episodes
            stop = min(episodes, start + self._games_per_call)
            if self._starts:
                # The schedule is in games, so where a run pauses makes no difference to it.
                every = self._starts.every
                stop = min(stop, start - start % every + every)
                if start % every == 0:
                    drawn = self._starts.draw(self.model, start, stream(self.seed, "starts", start))
                    if drawn is None:
                        break
                    self.env.set_starts(drawn)
            ended = self.model.train(start, stop)
            self.episodes, self.played = stop, stop if ended is None else ended
        self.episodes = max(self.episodes, episodes)

    def state(self) -> State:
        starts = {}
        if self._starts:
            starts = {"starts": self.env.starts, "earlier_mistakes": self._starts.earlier}
        return {"random_state": self.rng.copy(), **starts, **self.model.state()}

    def restore(self, state: State, episodes: int, played: int) -> None:
        self.episodes, self.played = episodes, played
        self.rng[:] = state["random_state"]
        if self._starts:
            self.env.set_starts(unfinished(self.game, state["starts"]))
            self._starts.earlier = unfinished(self.game, state["earlier_mistakes"])
            if not len(self.env.starts):
                raise ValueError("no starts")
        self.model.restore(state)

    def ratings(self) -> Floats:
        return self.model.ratings()

    def policy(self) -> Floats:
        """Its play wherever that can lead, which is all that a proof or its odds depend on."""
        return greedy(self.graph, self.model.reachable_ratings())

    def known(self) -> Bools:
        return self.model.known()

    def agent(self, name: str, in_full: bool = True) -> Agent:
        return self.table(name, in_full) if self.game.has_graph else agent_of(self.model, name)

    def table(self, name: str, in_full: bool = True) -> TableAgent:
        """Not `in_full`, it may have no ratings where its own play never leads."""
        ratings = self.ratings() if in_full else self.model.reachable_ratings()
        agent = rated_agent(name, self.graph, ratings, self.known())
        return replace(agent, notes=self.model.notes, is_symmetric=self.model.is_symmetric)

    @property
    def origin(self) -> str:
        """How it came to be, in a sentence or two."""
        learner = self.learner
        name = preset_name(learner, self.game) or (
            learner.method if learner.source else f"a changed {learner.method} learner"
        )
        text = f"Trained as {name}, from seed {self.seed}, for {count(self.played, 'game')}."
        if name in presets() and make_learner(presets()[name]) != learner:
            text += " Its opponent heuristic needs lines, and was left out."
        if self.played < self.episodes:
            why = "was then proved" if learner.repairs else "had nothing left to learn"
            text += f" It {why}, and so stopped short of {self.episodes:,}."
        if learner.repairs:
            text += " The solver chose where some games started."
        return text
