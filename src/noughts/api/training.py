"""Training an agent."""

from collections.abc import Mapping
from typing import Any

from noughts.agents.agent import Agent
from noughts.fields import Episodes, Seed, checked
from noughts.games.catalog import game_of
from noughts.games.lines.board import STANDARD
from noughts.learning.catalog import DEFAULT_LEARNER, is_own, make_learner, presets
from noughts.learning.method import Method
from noughts.learning.own.learner import from_class, split_method
from noughts.learning.own.values import with_texts_as
from noughts.learning.training import Training
from noughts.replication import published
from noughts.support.errors import InputError, unknown
from noughts.support.yaml_files import Quoted
from noughts.worker.classes import Loaded, load_class


def train(
    learner: str | type = DEFAULT_LEARNER,
    *,
    episodes: int = published.CHECKPOINTS[-1],
    seed: int = published.SEED,
    board: Any = None,
    **settings: Any,
) -> Agent:
    """Train a learner, with any of its `settings` changed, as the pipeline would.

    It is the name of a built-in one, a class of your own, or `"file.py:Class"`.
    """
    name, method = named_learner(learner, settings)
    games, start = checked("episodes", Episodes, episodes), checked("seed", Seed, seed)
    training = Training(game_of(board) or STANDARD, method, start)
    training.advance_to(games)
    return training.agent(name)


def named_learner(learner: object, settings: Mapping[str, Any]) -> tuple[str, Method]:
    if isinstance(learner, str) and is_own(learner):
        loaded = load_class(*split_method(learner))
        return loaded.kind.__name__, from_class(loaded, with_texts_as(Quoted, dict(settings)))
    if isinstance(learner, type):
        return learner.__name__, from_class(Loaded(learner), with_texts_as(Quoted, dict(settings)))
    if hasattr(learner, "train"):
        raise InputError(f"pass the class {type(learner).__name__} itself, not an instance of it.")
    built_in = presets()
    if not isinstance(learner, str) or learner not in built_in:
        raise unknown("learner", str(learner), [*built_in, "file.py:Class"])
    return learner, make_learner({**built_in[learner], **settings})
