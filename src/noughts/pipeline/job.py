"""How a rule calls Python: `Job` writes the call as JSON, and the worker makes it."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from noughts.support.digests import digest
from noughts.support.locations import CACHE, LOGS
from noughts.support.sources import text_digest

# Every rule's shell command. -P keeps a user's own random.py out of the job's imports.
RUN = (
    f"{shlex.quote(sys.executable)} -P -m noughts.pipeline.worker {{params.job:q}} > {{log:q}} 2>&1"
)


class Job:
    """A function of `noughts.pipeline.stages`, with the slice of the settings that it is given.

    A rule's named inputs, outputs and wildcards become the function's other arguments.
    """

    def __init__(self, function: str, *, key_also: Iterable[object] = (), **settings: Any) -> None:
        self.function = function
        self._modules = {f"noughts.pipeline.stages.{function.partition('.')[0]}"}
        self._settings = json.loads(json.dumps(settings, default=self._plain))
        self._key_also = [part.key if isinstance(part, Job) else part for part in key_also]

    def _plain(self, value: object) -> object:
        if isinstance(value, BaseModel):
            self._modules.add(type(value).__module__)  # a learner brings its own code
            return value.model_dump(mode="json")
        return str(value)

    @cached_property
    def key(self) -> str:
        """A fingerprint of all that the result depends on, bar the wildcards."""
        ordered = json.dumps(self._settings)  # the order of opponents or learners shows in results
        return digest(
            self.function, sorted(map(text_digest, self._modules)), ordered, self._key_also
        )

    @property
    def folder(self) -> Path:
        return CACHE / self._name

    def file(self, name: str) -> str:
        return str(self.folder / name)

    def log(self, name: str = "job") -> str:
        return str(LOGS / self._name / f"{name}.log")

    @property
    def _name(self) -> str:
        return f"{self.function.partition('.')[2]}/{self.key}"

    def __call__(self, wildcards: Any, input: Any, output: Any) -> str:
        call = {
            "function": self.function,
            "key": self.key,
            "settings": self._settings | {k: v for k, v in wildcards.items() if k != "key"},
            "inputs": dict(input.items()),
            "outputs": dict(output.items()),
        }
        return json.dumps(call, default=list)


def by_key(jobs: Iterable[Job]) -> Callable[[Any, Any, Any], str]:
    """For a rule that serves several jobs: the one that its wildcard `key` names."""
    named = {job.key: job for job in jobs}
    return lambda wildcards, input, output: named[wildcards.key](wildcards, input, output)
