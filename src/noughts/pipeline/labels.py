"""Short names for people to know a folder of the cache by."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from noughts.learning.catalog import make_learner, presets
from noughts.learning.method import Method


def learner_label(learner: Method) -> str:
    """From its settings alone, so that renaming a learner retrains nothing."""
    return settings_label(learner.model_dump(mode="json"))


def settings_label(settings: Mapping[str, Any]) -> str:
    """A built-in learner's name, or else a method with what differs from its first learner."""
    built_in = {
        name: one for name, one in _built_in().items() if one["method"] == settings["method"]
    }
    for name, one in built_in.items():
        if one == {**one, **settings}:
            return name
    usual = next(iter(built_in.values()), {"method": settings["method"]})
    changes = [f"{key}={value}" for key, value in settings.items() if usual.get(key) != value]
    return ",".join([settings["method"].rpartition("/")[2], *changes])[:50]


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    return {name: make_learner(one).model_dump(mode="json") for name, one in presets().items()}
