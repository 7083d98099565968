"""The worker in which a user's game runs."""

from collections.abc import Callable
from contextvars import Context
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from noughts.games.own.rules import Rules, guarded_call, loaded_in_worker
from noughts.games.own.source import Source
from noughts.games.own.survey import Survey, survey
from noughts.support.errors import InputError
from noughts.support.machine import memory_limit_mb
from noughts.worker.process import Limits, StoppedError, Worker

Result = TypeVar("Result")

_SECONDS, _MEGABYTES_TO_LIST = 60, 2048  # as an agent's code has


class Host:
    """The worker starts when it is first asked, and again if it has been stopped."""

    def __init__(self, source: Source, hash_seed: int = 0) -> None:
        self.source, self._hash_seed = source, hash_seed
        self._worker: Worker | None = None
        self._lock = Lock()

    def survey(self) -> Survey:
        self.close()
        self._worker = self._started(_MEGABYTES_TO_LIST)
        try:
            return self._asked(survey)  # type: ignore[no-any-return]
        except StoppedError as stop:
            if "memory" not in stop.what:
                raise self._error(stop) from None
        return self.ask(survey, False)

    def ask(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function of `Rules`."""
        with self._lock:
            if self._worker is None or self._worker.is_closed:
                self._worker = self._started(memory_limit_mb() // 2)
            try:
                return self._asked(function, *arguments)  # type: ignore[no-any-return]
            except StoppedError as stop:
                raise self._error(stop) from None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _asked(self, function: Callable[..., Any], *arguments: Any) -> Any:
        assert self._worker
        # In an empty context no deadline can stop it, so a verdict can always name its moves.
        return Context().run(self._worker.ask, guarded_call, function, *arguments)

    def _started(self, megabytes: int) -> Worker:
        limits = Limits(_SECONDS, megabytes)
        if self.source.instance is not None:
            Rules(self.source)  # a fork has no way to say what it lacks
            return Worker.forked(limits, partial(Rules, self.source))
        worker = Worker.spawned(limits, None, self._hash_seed)
        try:
            worker.keep(loaded_in_worker, self.source)
        except StoppedError as stop:
            raise self._error(stop) from None
        return worker

    def _error(self, stop: StoppedError) -> InputError:
        advice = stop.advice if stop.code is not None else "Look for a loop in it that never ends."
        return InputError(f"the game {self.source.name} {stop.what}. {advice}")
