"""A class's results: a row for each student, their feedback, and a report for an autograder."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from noughts.agents.agent import TableAgent
from noughts.agents.catalog import OPPONENTS, fitting
from noughts.games.lines.board import Board, has_gravity
from noughts.judging import sentences
from noughts.judging.verdict import Verdict
from noughts.support.wording import as_cell, listed, percent, printable

_BY_SEAT = ("verdict", "suboptimal", "losing_line")
_COUNTS = ("blunders", "missed_wins", "slow_wins", "forfeits")
_OUTCOMES = {True: "unbeatable", False: "beatable", None: "undecided"}
COLUMNS = [
    *("agent", "verdict", "caveat"),
    *(f"{column}_{seat}" for column in _BY_SEAT for seat in "xo"),
    *(*_COUNTS, "secures_value", "causes", "read_as", "evidence", "stopped_by"),
    *("student", "mistake_rate", "score"),
]
# A sentence that tells whoever runs noughts what to type or to install.
_FOR_THE_TEACHER = re.compile(r"[ `(]--[a-z]|`noughts |beside noughts|\bcmd:")


class Graded(NamedTuple):
    student: str
    spec: str
    table: TableAgent | None = None
    verdict: Verdict | None = None
    error: str | None = None
    mistake_rate: float | None = None
    score: float | None = None
    lacks_a_seat: bool = False  # of those that the teacher asked for

    @property
    def passes(self) -> bool:
        return bool(self.verdict) and not self.lacks_a_seat

    @property
    def outcome(self) -> str:
        return _OUTCOMES[self.verdict.unbeatable] if self.verdict is not None else "error"


def record(result: Graded) -> dict[str, Any]:
    """A value for each of `COLUMNS`. It is None if it wasn't counted, or its seat isn't played."""
    row: dict[str, Any] = dict.fromkeys(COLUMNS)
    row |= {"agent": result.spec, "verdict": result.outcome, "student": result.student}
    if (verdict := result.verdict) is None:
        return row | {"caveat": _gist(str(result.error))}
    seats = verdict.seats.values()
    for seat, found in verdict.seats.items():
        cells = _OUTCOMES[found.unbeatable], found.suboptimal, found.losing_line
        row |= {f"{key}_{seat.lower()}": cell for key, cell in zip(_BY_SEAT, cells, strict=True)}
    row |= {kind: verdict.total(kind) for kind in _COUNTS}
    undecided = {s: sentences.coverage(f) for s, f in verdict.seats.items() if f.unbeatable is None}
    open_seats = [f"As {seat}: {' '.join(lines)}" for seat, lines in undecided.items() if lines]
    return row | {
        "caveat": " ".join([*verdict.caveats, *open_seats]),
        "secures_value": verdict.secures_value,
        "causes": "; ".join({cause: 0 for found in seats for cause in found.causes}),
        "read_as": " ".join(verdict.notes),
        "evidence": verdict.evidence,
        "stopped_by": verdict.stopped_by,
        "mistake_rate": result.mistake_rate,
        "score": result.score,
    }


def csv_cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.6f}"
        case [str(), *_]:  # the moves of a user's own game
            return json.dumps(value, ensure_ascii=False)
        case list():
            return " ".join(map(str, value))
    return as_cell(printable(str(value)))


def _gist(error: str) -> str:
    """Without any code to paste, or the sentence that leads into it."""
    return re.split(r" (Add a wrapper|Add lines like|To read another layout)|\n", error)[0]


def for_student(message: str) -> str:
    """Leave out advice for the teacher, and any list of files, which may be other students'."""
    own = _gist(message).partition(" The files are ")[0]
    first, *rest = re.split(r"(?<=[.?!]) (?=[A-Z`])", own)
    return " ".join([first, *(line for line in rest if not _FOR_THE_TEACHER.search(line))])


def feedback(result: Graded) -> str:
    """Plain text, with nothing of any other student."""
    if (verdict := result.verdict) is None:
        lines = ["Your agent couldn't be judged.", for_student(str(result.error))]
        return "\n".join(map(printable, lines))
    board = verdict.game
    lines = [for_student(sentences.headline("Your agent", verdict.seats)), *verdict.caveats]
    for seat, found in verdict.seats.items():
        lines += ["", f"As {seat}: {sentences.seat_outcome(found)}"]
        lines += [f"  {line}" for line in (*sentences.loss(found, board), *sentences.counts(found))]
    lines.append("")
    if result.score is not None:
        opponents = listed(fitting(OPPONENTS, board))
        lines.append(f"Score against {opponents}: {result.score:.3f} out of 1.")
    if result.mistake_rate is not None:
        lines.append(f"Mistake rate: {percent(result.mistake_rate)}.")
    unit = "Columns count from 1" if has_gravity(board) else "Squares count from 1, row by row"
    key = f" {unit}, from the top left." if isinstance(board, Board) else ""
    lines.append(f"The file judged was {result.spec}. {sentences.naming(board)}{key}")
    return "\n".join(map(printable, lines))


def junit(rows: Sequence[dict[str, Any]]) -> str:
    """A test for each record and its `feedback`. Only a proof passes: undecided is a failure."""
    kinds = ["" if r["passed"] else "error" if r["verdict"] == "error" else "failure" for r in rows]
    failures, errors = kinds.count("failure"), kinds.count("error")
    totals = {"tests": len(rows), "failures": failures, "errors": errors}
    root = ElementTree.Element("testsuites", {key: str(n) for key, n in totals.items()})
    suite = ElementTree.SubElement(root, "testsuite", root.attrib, name="noughts", skipped="0")
    for row, kind in zip(rows, kinds, strict=True):
        name, text = printable(row["student"]), row["feedback"]
        case = ElementTree.SubElement(suite, "testcase", classname="noughts", name=name)
        if kind:
            about = {"type": row["verdict"], "message": text.partition("\n\n")[0]}
            ElementTree.SubElement(case, kind, about).text = text
        ElementTree.SubElement(case, "system-out").text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)
