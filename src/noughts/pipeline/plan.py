"""What the Snakefile asks: the settings, where files go, and what is out of date."""

import os
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from noughts.pipeline import cache
from noughts.pipeline.config import load_settings
from noughts.pipeline.job import Job
from noughts.pipeline.needs import machine_memory_mb
from noughts.pipeline.output import check_output
from noughts.support.errors import InputError

TARGETS = ("simulation", "training", "tournament", "study", "site")
STAGES = (*TARGETS, "agents")
_ON_ANY_BOARD = ("simulation", "training", "agents")
_BRINGS_ALONG = {"site": "training", "tournament": "agents"}
# Files that only some settings produce, from rules that the others don't define.
_OCCASIONAL_TABLES = ("two_bots", "claims", "agent_checkpoints", "agent_opponents")
_OCCASIONAL_FIGURES = ("agent_snapshots",)


class Plan:
    """One run of the workflow. A stage publishes through the rules named `<stage>_...`."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # A job on a cluster reads the Snakefile again, and must leave the cache alone.
        self._leads = workflow.is_main_process
        try:
            given = workflow.config_settings
            self.settings = load_settings(given.configfiles, given.config)
            check_output(self.settings.folder)
            self._lock = cache.lock() if self._leads else None
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        if self._leads and workflow.global_resources.get("mem_mb") is None:
            workflow.register_resource("mem_mb", machine_memory_mb())

    def cached(self, function: str, **arguments: Any) -> Job:
        """A job that writes to its own folder of the cache, where only sealed files are kept."""
        job = Job(function, **arguments)
        if self._leads:
            cache.sweep(job.folder)
        return job

    def on_standard_board(self, item: str) -> list[str]:
        return [item] if self.settings.board.is_standard else []

    def file(self, name: str) -> str:
        return str(self.settings.folder / name)

    def tables(self, *names: str) -> dict[str, str]:
        return {name: self.file(f"tables/{name}.csv") for name in names}

    def figures(self, *names: str) -> dict[str, str]:
        return {f"{name}_figure": self.file(f"figures/{name}.png") for name in names}

    def log(self, rule: str) -> str:
        return self.file(f"logs/{rule}.log")

    @property
    def default_stages(self) -> tuple[str, ...]:
        stages = STAGES if self.settings.board.is_standard else _ON_ANY_BOARD
        return tuple(stage for stage in stages if self._rules(stage))

    def published_files(self, *stages: str) -> list[str]:
        return [str(file) for s in stages for rule in self._rules(s) for file in rule.output]

    def renew_unsealed_results(self) -> None:
        """Have each stage's files rebuilt unless they are sealed. Call this after their rules."""
        self._current = set(STAGES)
        for stage in STAGES:
            for rule in self._rules(stage):
                if trigger := self.trigger(rule.params.job, rule.input, rule.output):
                    rule.set_input(trigger)
                    self._current.discard(stage)

    def trigger(self, job: Job, inputs: Iterable[str], outputs: Iterable[str]) -> list[str]:
        """Nothing if the job's outputs are sealed, or else an input that is newer than they are."""
        written = list(map(Path, outputs))
        if not self._leads or cache.job_seal(job.key, list(map(Path, inputs)), written).exists():
            return []
        return [str(cache.newer_than(written))]

    @cached_property
    def shown_stages(self) -> list[str]:
        """The stages that will be up to date after this run. Only input functions can ask."""
        targets = {os.path.normpath(t) for t in self._workflow.dag_settings.targets} or {"all"}
        wanted = targets | set(self.default_stages if "all" in targets else ())
        wanted |= {needed for stage, needed in _BRINGS_ALONG.items() if stage in wanted}
        return [stage for stage in STAGES if stage in wanted | self._current and self._rules(stage)]

    def leftovers(self) -> list[str]:
        """Files from earlier settings that no run with these would replace."""
        kept = self.published_files(*self.default_stages, *self.shown_stages)
        occasional = self.tables(*_OCCASIONAL_TABLES) | self.figures(*_OCCASIONAL_FIGURES)
        return sorted({*self.published_files(*STAGES), *occasional.values()} - set(kept))

    def description(self) -> dict[str, Any]:
        """What the summary says of the run, beyond what its tables hold."""
        settings = self.settings
        return {
            "seed": settings.seed,
            "learner": settings.learner,
            "board": str(settings.board),
            "standard_board": settings.board.is_standard,
            "stages": self.shown_stages,
            "not_run": [stage for stage in self.default_stages if stage not in self.shown_stages],
        }

    def _rules(self, stage: str) -> list[Any]:
        return [rule for rule in self._workflow.rules if rule.name.startswith(f"{stage}_")]
