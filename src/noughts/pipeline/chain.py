"""The chain of checkpoints: those in the cache, and those that this run will add."""

from collections.abc import Iterable
from typing import Any

from noughts.pipeline.job import Job
from noughts.support.files import write_text
from noughts.support.locations import LATEST_RUN


class Checkpoints:
    def __init__(self, training: Job, schedule: Iterable[int]) -> None:
        self.pattern = training.file("{episodes}.npz")
        self._key = training.key
        self._cached = {int(file.stem) for file in training.folder.glob("[0-9]*.npz")}
        self._planned = set(schedule)

    def files(self, counts: Iterable[int]) -> list[str]:
        return [self.pattern.format(episodes=count) for count in counts]

    def before(self, wildcards: Any) -> list[str]:
        """The checkpoint to continue from, if there is one."""
        episodes = int(wildcards.episodes)
        # A finished checkpoint must not wait for a new one below it, or it would be redone.
        usable = self._cached if episodes in self._cached else self._cached | self._planned
        return self.files(sorted(count for count in usable if count < episodes)[-1:])

    def of_latest_run(self, dry_run: bool) -> list[str]:
        """This run's checkpoints, which from now on are the ones that `checkpoint:N` means."""
        if not dry_run and not (
            LATEST_RUN.is_file() and LATEST_RUN.read_bytes() == self._key.encode()
        ):
            write_text(LATEST_RUN, self._key)
        return self.files(sorted(self._planned))
