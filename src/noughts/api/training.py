"""Training an agent."""

from typing import Any

from noughts.fields import Episodes, Seed, checked
from noughts.game.agent import Agent
from noughts.game.board import STANDARD, Board
from noughts.game.graph import graph_of
from noughts.learning.catalog import DEFAULT_LEARNER, make_learner, presets
from noughts.learning.training import Training
from noughts.replication import published
from noughts.support.errors import unknown


def train(
    learner: str = DEFAULT_LEARNER,
    *,
    episodes: int = published.CHECKPOINTS[-1],
    seed: int = published.SEED,
    board: str | None = None,
    **settings: Any,
) -> Agent:
    """Train a built-in learner, with any of its `settings` changed, as the pipeline would."""
    built_in = presets()
    if learner not in built_in:
        raise unknown("learner", str(learner), built_in)
    method = make_learner(built_in[learner] | settings)
    games, start = checked("episodes", Episodes, episodes), checked("seed", Seed, seed)
    training = Training(graph_of(checked("board", Board | None, board) or STANDARD), method, start)
    training.advance_to(games)
    return training.agent(learner)
