"""A class's submissions, judged side by side. One that fails costs only its own row."""

import glob
import math
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, NamedTuple

from noughts.adapters.names import COMMAND, likely_members, split_member
from noughts.adapters.options import Reading
from noughts.agents.agent import Agent, TableAgent
from noughts.agents.pacing import OutOfTimeError
from noughts.api.verifying import DEFAULT_BUDGET, Deadline, verified
from noughts.game.board import Board
from noughts.game.size import is_small
from noughts.judging.mistake_rate import mistake_rate, solved_positions
from noughts.judging.sentences import coverage
from noughts.judging.verdict import Verdict
from noughts.support.errors import InputError
from noughts.support.heartbeat import listening
from noughts.worker.loader import PYTHON

_SOLVING = threading.Lock()
_BY_SEAT = ("verdict", "suboptimal", "losing_line")
COLUMNS = [
    *("agent", "verdict", "caveat"),
    *(f"{column}_{seat}" for column in _BY_SEAT for seat in "xo"),
    *("blunders", "missed_wins", "slow_wins", "forfeits", "secures_value", "causes", "read_as"),
    *("evidence", "stopped_by", "mistake_rate"),
]


class Graded(NamedTuple):
    spec: str  # as it was typed
    table: TableAgent | None = None
    verdict: Verdict | None = None
    error: str | None = None
    mistake_rate: float | None = None

    @property
    def outcome(self) -> str:
        return _outcome(self.verdict.unbeatable) if self.verdict is not None else "error"

    def record(self) -> dict[str, Any]:
        """A row of `COLUMNS`. A seat that it doesn't play is left out."""
        row: dict[str, Any] = {"agent": self.spec, "verdict": self.outcome}
        if self.verdict is None:
            return row | {"caveat": str(self.error).partition(" Add a wrapper")[0].split("\n")[0]}
        seats = self.verdict.seats.values()
        for seat, found in self.verdict.seats.items():
            line = " ".join(map(str, found.losing_line or []))
            cells = _outcome(found.unbeatable), _cell(found.suboptimal), line
            row |= {
                f"{key}_{seat.lower()}": cell for key, cell in zip(_BY_SEAT, cells, strict=True)
            }
        for kind in ("blunders", "missed_wins", "slow_wins", "forfeits"):
            counts = [getattr(found, kind) for found in seats]
            row[kind] = "" if None in counts else sum(counts)
        open_seats = [
            f"As {seat}: {' '.join(coverage(found))}"
            for seat, found in self.verdict.seats.items()
            if found.unbeatable is None and coverage(found)
        ]
        return row | {
            "caveat": " ".join([*self.verdict.caveats, *open_seats]),
            "secures_value": _cell(self.verdict.secures_value),
            "causes": "; ".join({cause: 0 for found in seats for cause in found.causes}),
            "read_as": " ".join(self.verdict.notes),
            "evidence": self.verdict.evidence or "",
            "stopped_by": self.verdict.stopped_by or "",
            "mistake_rate": "" if self.mistake_rate is None else f"{self.mistake_rate:.6f}",
        }


def _cell(value: int | None) -> str:
    return "" if value is None else str(value).lower()


def _outcome(unbeatable: bool | None) -> str:
    return {True: "unbeatable", False: "beatable", None: "undecided"}[unbeatable]


def expanded(specs: list[str]) -> list[str]:
    """A pattern that the shell left alone stands for its files, in order of name."""
    found = []
    for spec in specs:
        path, member = split_member(spec)
        is_pattern = "*" in spec and not spec.startswith(COMMAND) and not os.path.lexists(path)
        files = sorted(glob.glob(str(path))) if is_pattern else []  # noqa: PTH207
        found += [f"{file}:{member}" if member else file for file in files] or [spec]
        if len(specs) == 1 and (path.is_dir() or (is_pattern and not files)):
            raise InputError(f"{spec} names no file. Give the submissions, as in subs/*/player.py.")
    return found


def graded(
    specs: list[str],
    board: Board | None,
    reading: Reading,
    jobs: int,
    function: str | None = None,
    finished: Callable[[Graded], None] = lambda _: None,
    budget: float | None = None,
) -> Generator[Graded, None, None]:
    """In the order of `specs`. `finished` hears of each as it ends, from another thread."""
    leaving = threading.Event()

    def carry_on(_: object) -> None:
        if leaving.is_set():
            raise CancelledError

    def grade(spec: str) -> Graded:
        try:
            named = _named(spec, function, reading)
            with listening(carry_on):
                found = verified(named, board, reading, budget, opponents=())
                rate = _mistake_rate(found.agent, budget) if found.agent else None
            result = Graded(spec, found.table, found.verdict, mistake_rate=rate)
        except InputError as error:
            result = Graded(spec, error=str(error))
        except CancelledError:
            raise
        except Exception as error:  # a fault of ours mustn't cost the rest of the class
            result = Graded(spec, error=f"noughts failed on {spec}: {error!r}")
        finished(result)
        return result

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(grade, specs)
        finally:
            leaving.set()


def _mistake_rate(agent: Agent, budget: float | None) -> float | None:
    """It has a budget of its own, like that of the verdict."""
    with _SOLVING:  # once for the whole class
        solved = solved_positions(agent.board)
    deadline = Deadline(budget or (math.inf if is_small(agent.board) else DEFAULT_BUDGET))
    try:
        with listening(deadline):
            rate = mistake_rate(agent, solved)
    except OutOfTimeError:
        return None
    return rate and rate.mean


def _named(spec: str, function: str | None, reading: Reading) -> str:
    """A Python file without a function gets the one given, or else its only likely one."""
    path, member = split_member(spec)
    if member or path.suffix not in PYTHON or spec.startswith(COMMAND) or reading.reader:
        return spec
    members = [function] if function else likely_members(path) or ["move"]
    if len(members) > 1:
        raise InputError(f"{path} could play by {' or '.join(members[:5])}. Add --function NAME.")
    return f"{path}:{members[0]}"
