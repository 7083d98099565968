"""A progress bar in place of Snakemake's listing of every job."""

import logging
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_LINES_IN_A_LOG = 10  # how often to report where there is no terminal to redraw
_KILLED = "it was killed, perhaps for lack of memory."


class RunDisplay(logging.Filter):
    """Watches Snakemake's log. Unless `passive`, it shows progress and problems and no more."""

    def __init__(self, passive: bool) -> None:
        super().__init__()
        self.started = self.interrupted = False
        self.jobs = 0
        self._passive = passive
        self._failed = False
        self._running: dict[int, str] = {}
        console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            disable=passive or not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)

    def __enter__(self) -> Self:
        logging.getLogger("snakemake.logging").addFilter(self)
        signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("snakemake.logging").removeFilter(self)
        if self._bar.live.is_started:
            self._bar.stop()
        if self.interrupted:
            print("Stopped. The same command will carry on from here.", file=sys.stderr)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.interrupted = True
        signal.default_int_handler(number, frame)

    def filter(self, record: logging.LogRecord) -> bool:
        details, event = vars(record), str(getattr(record, "event", ""))
        if event == "workflow_started":
            self.started = True
        elif event == "run_info":
            self.jobs = details["stats"]["total"]
        if self._passive:
            return True
        if event in ("job_info", "job_finished", "progress"):
            self._advance(event, record)
        elif event == "job_error" and not self.interrupted:
            self._report_failure(details["rule_name"], details["log"], details["rule_msg"])
        elif record.levelno >= logging.WARNING:
            # Once jobs are under way, Snakemake's own errors only repeat that one failed.
            return not (self._failed or self.interrupted or "returned non-zero" in str(record.msg))
        return not self.started and "shared filesystem" not in str(record.msg)

    def _advance(self, event: str, record: logging.LogRecord) -> None:
        details = vars(record)
        if event == "job_info":
            self._running[details["jobid"]] = details["rule_name"]
            self._bar.start()
        elif event == "job_finished":
            self._running.pop(details["job_id"], None)
        else:
            done, total = details["done"], details["total"]
            self._bar.update(self._task, completed=done, total=total)
            if self._bar.disable and done * _LINES_IN_A_LOG % total < _LINES_IN_A_LOG:
                print(f"{done} of {total} jobs done", file=sys.stderr)
        self._bar.update(self._task, description=", ".join(sorted(set(self._running.values()))))

    def _report_failure(self, rule: str, logs: list[str], executor_says: str | None) -> None:
        if self._failed:
            return
        self._failed = True
        log = Path(logs[0])
        lines = log.read_text("utf-8", "replace").strip().splitlines() if log.is_file() else []
        reason = lines[-1] if lines else executor_says or _KILLED
        self._bar.console.print(f"error: {reason} (rule {rule}; see {' and '.join(logs)})")
