"""Asking code about each board alone, as often as it takes to see each move that it may make."""

from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from noughts.adapters.code import notes
from noughts.adapters.code.formats import value_beside
from noughts.adapters.code.interpreter import Answers, Interpreter, Response, Several
from noughts.adapters.code.session import Copy, History
from noughts.adapters.python.callee import Callee, Reply
from noughts.adapters.python.draws import SPARE_RUNS
from noughts.agents.agent import Basis
from noughts.agents.walk import SLOW_SECONDS
from noughts.support.arrays import Boards, Floats

SAMPLES = 64  # calls for a board where it draws unseen, or where its answer has varied
_DOUBTFUL, _HURRIED = 16, 4  # calls where it may vary for another reason, and where it is slow
_STEADY, _SPOT_CHECK = 50_000, 16  # after so many steady boards, one in so many is asked twice
_KEPT = 100_000  # boards whose answers are kept, for other readings of them

Kept: TypeAlias = dict[bytes, tuple[Any, Several | None]]


class RemembersError(Exception):
    """A call has changed the code's memory, so the next would not be from a fresh start."""


def _took_long(began: float, boards: int) -> bool:
    return perf_counter() - began > SLOW_SECONDS * boards + 0.05


def _is_followed(first: Any, several: Several | None) -> bool:
    return several is None or several.are_followed


class Survey:
    """Of one seat. While it `is_strict`, each answer is that of a fresh start."""

    def __init__(
        self,
        interpreter: Interpreter,
        side: int,
        kept: Kept | None = None,
        is_strict: bool = True,
        repeats: bool = True,
    ) -> None:
        self.interpreter, self.side, self.kept = interpreter, side, kept or {}
        self.session, self.form = interpreter.session, interpreter.form
        about = self.session.about
        is_python = about.kind not in ("program", "network") and about.can_fork
        self.is_strict = is_strict and is_python and self.session.game.has_graph
        self.unseen = ""  # what its answers depend on that isn't followed
        self.unexplained = False  # whether a board's moves vary through no draw that was followed
        self.goes_by_history = False  # whether they vary with the order of the earlier moves
        self.is_steady = True  # whether each board has had just one set of `numbers`
        self._boards_asked, self._repeats, self._spare_runs = 0, repeats, 0
        self._copy: Copy | None = None

    def respond(self, boards: Boards, histories: list[History] | None = None) -> Response:
        is_kept = not histories and self._boards_asked < _KEPT
        answers = self._recall(boards) if is_kept else self._ask(boards, histories)
        response = self.interpreter.respond(boards, answers)
        self.unexplained |= response.unexplained
        return response

    def respond_anyway(self, boards: Boards) -> Response:
        try:
            return self.respond(boards)
        except RemembersError:
            self.relax()
            return self.respond(boards)

    def why_unproved(self) -> str:
        """Return what keeps any number of calls from being a proof, in words that follow "It"."""
        changes = self.session.changes
        kept = changes.get("lasting") and notes.keeps(changes["lasting"])
        return self.session.about.unseen or changes.get("unseen") or kept or self.unseen

    def basis(self, is_played_out: bool) -> Basis:
        about = self.session.about
        unseen = self.why_unproved()
        if not unseen and not self.unexplained and (is_played_out or about.kind == "network"):
            return "data" if about.kind == "network" else "played"
        if self.interpreter.reading.deterministic:
            return notes.VARIES if self.unexplained or self.goes_by_history else "declared"
        if unseen:
            return notes.unseen(unseen, self.unexplained)
        return notes.VARIES if self.unexplained else notes.TOO_LARGE

    def close(self) -> None:
        if self._copy:
            self._copy.close()

    def _recall(self, boards: Boards) -> Answers:
        keys = [one.tobytes() for one in boards]
        if new := [place for place, key in enumerate(keys) if key not in self.kept]:
            first, several = self._ask(boards[new], None)
            self.kept |= {keys[place]: (first[n], several.get(n)) for n, place in enumerate(new)}
        pairs = [self.kept[key] for key in keys]
        return [one for one, _ in pairs], {n: more for n, (_, more) in enumerate(pairs) if more}

    def numbers(self, boards: Boards) -> tuple[Floats, Floats]:
        """Per board: its rating of each square, and any value that it gives beside those."""
        if not self.is_steady:  # nothing can be proved any more, so its draws needn't be followed
            self.is_strict = False
            answers = self._call(Callee.sample, boards, None).answers
        else:
            try:
                answers, several = self._ask(boards, None)
            except RemembersError:
                self.relax()
                answers, several = self._ask(boards, None)
            kinds = ({repr(answer) for _, answer in one.answers} for one in several.values())
            self.is_steady = all(len(kind) == 1 for kind in kinds)
        return self.interpreter.read(boards, answers)[1], np.array(list(map(value_beside, answers)))

    def widen(self) -> bool:
        """Spend more runs on draws with too many outcomes. Return whether the first then fits."""
        before = self.kept, self.unseen, self.unexplained
        self.kept = {key: one for key, one in before[0].items() if _is_followed(*one)}
        self.unseen, self.unexplained, self._spare_runs = "", False, SPARE_RUNS
        self.close()
        for key in [key for key in before[0] if key not in self.kept][:1]:
            self.respond(np.frombuffer(key, np.int8)[None])
        if not self.unseen:
            return True
        self.kept, self.unseen, self.unexplained = before
        return False

    def relax(self) -> None:
        """Go on whatever it remembers. What it answers is then no proof of what it would."""
        self.is_strict = False
        self.close()

    def _call(self, method: Any, boards: Boards, histories: list[History] | None) -> Reply:
        if self._copy is None or self._copy.is_closed:
            self._copy = self.session.start()
            if self.is_strict and not self._copy.ask(
                Callee.begin_survey, self.form, self.side, self._spare_runs
            ):
                raise RemembersError
        reply: Reply = self.session.ask(self._copy, method, self.form, boards, histories=histories)
        self.session.note(reply.changes)
        if "any" in reply.changes and self.is_strict:
            raise RemembersError
        return reply

    def _ask(self, boards: Boards, histories: list[History] | None) -> Answers:
        began = perf_counter()
        first, drawn, _ = self._call(Callee.survey, boards, histories)
        is_slow = _took_long(began, len(boards))
        several = {place: Several(found.answers, True) for place, found in drawn.items()}
        self.unseen = self.unseen or next((one.unseen for one in drawn.values() if one.unseen), "")
        # A draw that was followed needs no repeats. Any other board gets one, as a check.
        about = self.session.about
        calls = np.full(len(boards), _DOUBTFUL if about.unseen else 1 + (about.kind != "network"))
        if self._boards_asked > _STEADY and not self.unexplained:
            calls = 1 + (np.arange(len(boards)) % _SPOT_CHECK == 0)
        for place, found in drawn.items():
            is_random = found.unseen.startswith("draws")
            calls[place] = 1 if not found.unseen else SAMPLES if is_random else calls[place]
        if not self._repeats or (is_slow and not (self.unseen or about.unseen)):
            calls = np.minimum(calls, 1)
        self._boards_asked += len(boards)
        seen = self._repeat(boards, histories, first, calls, is_slow)
        for place in {*seen, *(place for place, found in drawn.items() if found.unseen)}:
            answers = [first[place], *seen.get(place, ())]
            answers += [answer for _, answer in drawn[place].answers] if place in drawn else []
            distinct = list({repr(answer): answer for answer in answers}.values())
            several[place] = Several([(1 / len(distinct), answer) for answer in distinct], False)
        return first, several

    def _repeat(
        self,
        boards: Boards,
        histories: list[History] | None,
        first: list[Any],
        calls: Any,
        is_slow: bool,
    ) -> dict[int, list[Any]]:
        """By the board's place, the later answers that differ from its first."""
        seen: dict[int, list[Any]] = {}
        for made in range(1, SAMPLES):
            # Backwards, so that code with a memory meets each board after another than before.
            places = np.flatnonzero(calls > made)[:: (-1) ** made].tolist()
            if not places or (is_slow and made == _HURRIED):
                break
            own = histories and [histories[place] for place in places]
            began = perf_counter()
            answers = self._call(Callee.sample, boards[places], own).answers
            is_slow &= _took_long(began, len(places))  # the first call may have started it up
            for place, answer in zip(places, answers, strict=True):
                if answer != first[place] and answer not in seen.setdefault(place, []):
                    seen[place].append(answer)
                    free = self.session.game.legal(boards[[place]]).sum()
                    has_all = type(answer) is int and len(seen[place]) + 1 >= free
                    calls[place] = 0 if has_all else SAMPLES
        return seen
