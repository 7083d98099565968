"""A Gymnasium environment, in which the learner plays one of our agents."""

from typing import Any

import numpy as np
from gymnasium import Env

from noughts.adapters.loading import load_agent
from noughts.adapters.options import make_reading
from noughts.agents.agent import Agent
from noughts.core.game import SEATS
from noughts.envs.playthrough import playthrough
from noughts.fields import Share, checked
from noughts.judging.matches import FORFEIT, Entrant
from noughts.judging.mistakes import mistaken_positions
from noughts.randomness import stream
from noughts.support.arrays import Bools
from noughts.support.errors import InputError


class OnePlayerEnv(Env):  # type: ignore[misc]
    """The reward comes at the end: 1 for a win, 0 for a draw, -1 for a loss or an illegal move."""

    def __init__(self, opponent: Agent, seats: tuple[str, ...]) -> None:
        self.metadata, self.render_mode = {"render_modes": ["ansi"], "render_fps": 1}, "ansi"
        self.game, self._seats = opponent.game, seats
        self._rng, self._game, self._side = stream(0), playthrough(self.game), 0
        self.observation_space, self.action_space = self._game.spaces()
        self._game.result = 0  # no game is under way until `reset`
        self._opponent = Entrant(opponent, self._rng)
        self._starts, self._share = self.game.start(0), 0.0

    def start_from_mistakes(self, agent: Any, share: float = 0.5, **options: Any) -> int:
        """From now on, start this share of games where the agent goes wrong. Returns in how many
        positions it does. The `agent` and the `options` are those of `noughts.load`.
        """
        if self._opponent.agent.needs_whole_games:
            raise InputError(f"{self._opponent.agent.name} must see each game from its start.")
        self._share = checked("share", Share, share)
        boards = mistaken_positions(load_agent(agent, self.game, make_reading(options)))
        sides = [SEATS[seat] for seat in self._seats]
        self._starts = boards[np.isin(self.game.turns(boards), sides)]
        return len(self._starts)

    def reset(
        self, *, seed: int | None = None, options: object = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        random = self.np_random
        self._rng[:] = stream(int(random.integers(1 << 62)))
        if self._opponent.agent.needs_whole_games:
            self._opponent.stop()
        if len(self._starts) and random.random() < self._share:
            self._game = playthrough(self.game, self._starts[random.integers(len(self._starts))])
            self._side = self._game.side
        else:
            self._game = playthrough(self.game)
            self._side = "XO".index(self._seats[random.integers(len(self._seats))])
            self._reply()
            if self._game.result is not None:
                raise InputError(
                    f"{self._opponent.agent.name} ended the game before the learner's first move."
                )
        return self._seen()

    def step(self, action: int) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        game = self._game
        if game.result is not None:
            raise RuntimeError("No game is under way. Call reset() first.")
        game.play(int(action))
        self._reply()
        observation, info = self._seen()
        reward = float((game.result or 0) * (1 - 2 * self._side))
        is_over = game.result is not None and not game.is_cut_short
        return observation, reward, is_over, game.is_cut_short, info

    def action_masks(self) -> Bools:
        """As sb3-contrib's MaskablePPO asks for it."""
        return np.asarray(self._game.observe(self._side)["action_mask"] == 1)

    def render(self) -> str:
        return self._game.picture()

    def close(self) -> None:
        self._opponent.stop()

    def _reply(self) -> None:
        game = self._game
        while game.result is None and game.side != self._side:
            (square,), faults = self._opponent.move(game.cells[None])
            for error in faults.values():
                raise error
            game.play(FORFEIT if square == FORFEIT else game.action_for(int(square)))

    def _seen(self) -> tuple[dict[str, Any], dict[str, Any]]:
        observation = self._game.observe(self._side)
        info = {"seat": "XO"[self._side], "action_mask": observation["action_mask"].copy()}
        return observation, info
