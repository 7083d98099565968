"""A progress bar in place of Snakemake's listing of every job."""

import logging
import sys
import time
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from noughts.support.errors import ERROR

_LINES_IN_A_LOG = 10  # how often to report where there is no terminal to redraw
_SEEDS = ("seeds", "repair_seeds")  # the rules that a study or a sweep spends its time in
_KILLED = "it was killed, perhaps for lack of memory."


class RunDisplay(logging.Filter):
    """Watches Snakemake's log. Unless `passive`, it shows progress and problems and no more."""

    def __init__(self, passive: bool) -> None:
        super().__init__()
        self.started = self.interrupted = False
        self.jobs = 0
        self._passive = passive
        self._failed = False
        self._batches = self._batches_done = 0
        self._first_batch_at = 0.0
        self._running: dict[int, str] = {}
        console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[left]} {task.description}", markup=False),
            console=console,
            transient=True,
            disable=passive or not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None, left="")

    def __enter__(self) -> Self:
        logging.getLogger("snakemake.logging").addFilter(self)
        logging.getLogger("noughts").addFilter(self)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("snakemake.logging").removeFilter(self)
        logging.getLogger("noughts").removeFilter(self)
        if self._bar.live.is_started:
            self._bar.stop()

    def filter(self, record: logging.LogRecord) -> bool:
        details, event = vars(record), str(getattr(record, "event", ""))
        if event == "workflow_started":
            self.started = True
        elif event == "run_info":
            self.jobs, self._batches = (
                details["stats"]["total"],
                sum(details["stats"].get(rule, 0) for rule in _SEEDS),
            )
        elif "on user request" in str(record.msg):
            self.interrupted = True
        if self._passive:
            return True
        if record.name == "noughts":  # a job that couldn't write to its log
            is_first, self._failed = not self._failed, True
            return is_first
        if event in ("job_info", "job_finished", "progress"):
            self._advance(event, record)
        elif event == "job_error" and not self.interrupted:
            self._report_failure(details["rule_name"], details["log"], details["rule_msg"])
        elif record.levelno >= logging.WARNING:
            # Once jobs are under way, Snakemake's own errors only repeat that one failed.
            return not (self._failed or self.interrupted or self._running)
        return not self.started and "shared filesystem" not in str(record.msg)

    def _advance(self, event: str, record: logging.LogRecord) -> None:
        details = vars(record)
        if event == "job_info":
            self._running[details["jobid"]] = details["rule_name"]
            self._bar.start()
            if details["rule_name"] in _SEEDS:
                self._first_batch_at = self._first_batch_at or time.monotonic()
        elif event == "job_finished":
            self._batches_done += self._running.pop(details["job_id"], None) in _SEEDS
        else:
            done, total = details["done"], details["total"]
            left = self._time_left()
            self._bar.update(self._task, completed=done, total=total, left=left)
            if self._bar.disable and done * _LINES_IN_A_LOG % total < _LINES_IN_A_LOG:
                print(f"{done} of {total} jobs done{left and ', '}{left}", file=sys.stderr)
        self._bar.update(self._task, description=", ".join(sorted(set(self._running.values()))))

    def _report_failure(self, rule: str, logs: list[str], executor_says: str | None) -> None:
        if self._failed:
            return
        self._failed = True
        has_log = logs and Path(logs[0]).is_file()
        log = Path(logs[0]).read_text("utf-8", "replace") if has_log else ""
        _, said, reason = f"\n{log}".rpartition(f"\n{ERROR}")
        reason = reason.strip() if said else executor_says or _KILLED
        where = f"; see {' and '.join(logs)}" if logs else ""
        self._bar.console.print(f"{ERROR}{reason} (rule {rule}{where})")

    def _time_left(self) -> str:
        done, to_do = self._batches_done, self._batches - self._batches_done
        if not done or not to_do:
            return ""
        left = (time.monotonic() - self._first_batch_at) * to_do / done
        return f"about {left:.0f} s left" if left < 120 else f"about {left / 60:,.0f} min left"
