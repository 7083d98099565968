"""The learners, by name.

Their modules are imported by name, so that one learner's code is in no other's cache key.
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from noughts.fields import explain
from noughts.learning.learner import Learner
from noughts.support.errors import InputError, unknown

DEFAULT_LEARNER = "published"


def methods() -> list[str]:
    files = Path(__file__).with_name("methods").glob("[!_]*.py")
    names = sorted(file.stem.replace("_", "-") for file in files)
    return sorted(names, key=lambda name: name != "monte-carlo")  # the published method leads


def method_module(method: str) -> ModuleType:
    if method not in methods():
        raise unknown("method", method, methods())
    return import_module(f"noughts.learning.methods.{method.replace('-', '_')}")


def presets() -> dict[str, dict[str, Any]]:
    """The built-in learners, each as its method and the settings that aren't that one's default."""
    return {
        name: {"method": method, **changes}
        for method in methods()
        for name, changes in method_module(method).PRESETS.items()
    }


def make_learner(settings: Mapping[str, Any]) -> Learner:
    """A learner from its `method` and any of that method's settings."""
    if "method" not in settings:
        raise InputError(f"a new learner needs a `method`. Choose from: {', '.join(methods())}.")
    kind: type[Learner] = method_module(str(settings["method"])).LEARNER
    try:
        return kind.model_validate(dict(settings))
    except ValidationError as error:
        raise explain(error) from None
