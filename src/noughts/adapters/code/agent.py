"""Code as an agent: a function, a class, a program or a network."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import numpy as np

from noughts.adapters.chances import Variant, chosen_seats
from noughts.adapters.code import notes
from noughts.adapters.code.examination import Examination, Finding
from noughts.adapters.code.games import loses
from noughts.adapters.code.guessing import guess
from noughts.adapters.code.interpreter import Interpreter
from noughts.adapters.code.session import Copy, Session
from noughts.adapters.code.survey import Survey
from noughts.adapters.code.tabulation import fill_by_board, fill_seat
from noughts.adapters.options import Reading
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.forms import FRAMEWORKS, OWN
from noughts.agents.agent import (
    OUT_OF_TIME,
    UNREPEATED,
    Agent,
    Alternative,
    Basis,
    Doubt,
    Evaluation,
    TableAgent,
    blank_table,
    evaluation,
)
from noughts.agents.walk import Answer, OutOfTimeError
from noughts.core.game import SEATS, Line
from noughts.core.proof import shortest_loss
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

_UNSTEADY = Doubt(
    "sampled",
    "Its numbers for one board vary, so no walk covers all that a search over them can do. Turn "
    "off dropout and noise.",
)


class CodeAgent(Agent):
    def __init__(self, session: Session, reading: Reading) -> None:
        self.name, self.game, self.seats = session.name, session.game, chosen_seats(reading)
        if session.about.kind == "policy":
            reading = reading.model_copy(update={"answers": "probabilities"})
        self._session, self._reading = session, reading
        self._guess = found = guess(session, reading, self.seats)
        while session.unchanged:
            session.unchanged.pop().close()
        self.needs_whole_games = found.needs_whole_games
        self._interpreter = Interpreter(session, found.form, found.format, reading)
        self._surveys = {side: Survey(self._interpreter, side) for side in SEATS.values()}
        self.notes = (notes.read_as(session, found, reading),)
        if found.example:
            squares, (board, answer) = [], found.example
            with suppress(InputError):  # it will come up again
                chances, _ = self._interpreter.read(board[None], [answer])
                squares = (np.flatnonzero(chances) + 1).tolist()
            self.notes += (notes.one_call(session, found.form, board, answer, squares),)
        self.notes += (notes.HASH_SEED,) if session.about.set_place and session.about.place else ()

    def answer(self, boards: Boards) -> Floats:
        chances, turns = np.zeros((len(boards), self.game.actions)), self.game.turns(boards)
        for side, survey in self._surveys.items():
            if (own := turns == side).any():
                chances[own] = survey.respond_anyway(boards[own]).chances
        return chances

    def sample(self, boards: Boards) -> Floats:
        return _Game(self._interpreter, self._session.scratch()).answer(boards)

    @contextmanager
    def new_game(self) -> Iterator[Answer]:
        with closing(self._session.start()) as copy:
            yield _Game(self._interpreter, copy).answer

    def evaluate(self, boards: Boards) -> Evaluation:
        if not self._guess.format.rates or self.needs_whole_games:
            return super().evaluate(boards)
        self._session.with_values = True
        ratings, values, turns = (
            np.zeros((len(boards), self.game.actions)),
            np.zeros(len(boards)),
            self.game.turns(boards),
        )
        for side, survey in self._surveys.items():
            if (own := turns == side).any():
                ratings[own], values[own] = survey.numbers(boards[own])
        return evaluation(self.game, boards, ratings, values)

    def basis_of_values(self) -> Basis:
        surveys = self._surveys.values()
        if not all(survey.is_steady for survey in surveys):
            return _UNSTEADY
        is_plain = not (self._session.about.varies_by_process or "memo" in self._session.changes)
        bases = [survey.basis(is_played_out=survey.is_strict and is_plain) for survey in surveys]
        bases += [notes.unproved(one) for one in self._variants() if "form" in one.changes]
        doubts = (basis for basis in bases if isinstance(basis, Doubt))
        return next(doubts, "declared" if "declared" in bases else bases[0])

    def loses(self, side: int, line: Line) -> bool:
        return loses(self._interpreter, side, line)

    def basis(self, seat: str) -> Basis:
        if self.game.has_graph:  # there only its table is evidence
            return OUT_OF_TIME
        basis = self._surveys[SEATS[seat]].basis(is_played_out=False)
        unproved = (notes.unproved(variant) for variant in self._variants() if variant.ruled_out_by)
        return basis if isinstance(basis, Doubt) else next(unproved, basis)

    def cross_examined(self, seat: str) -> Basis:
        if isinstance(basis := self.basis(seat), Doubt):
            return basis
        kept = b"".join(self._surveys[SEATS[seat]].kept)
        boards = np.frombuffer(kept, np.int8).reshape(-1, self.game.start().size)
        examination = Examination(self._interpreter, self.seats, self.answer, boards, None)
        try:
            findings = self._findings(examination, {seat: basis}, [])
            return next((finding.doubt for finding in findings), basis)
        except OutOfTimeError:
            return OUT_OF_TIME

    def _findings(
        self, examination: Examination, bases: dict[str, Basis], tests: list[str]
    ) -> Iterator[Finding]:
        """Put the seats that haven't lost to the tests that the code calls for, and name those.

        The caller may update `bases` after each finding, which spares a seat the later tests.
        """
        about, changes = self._session.about, self._session.changes
        seats = _undoubted(bases)
        is_opaque = about.batch or "unseen" in changes or (about.unseen and about.kind != "program")
        if (seats and is_opaque) or (bases and changes.keys() & {"memo", "lasting"}):
            tests += [] if about.kind == "network" else [notes.MEMORY_TESTED]
            yield from examination.playing_on()
        seats = _undoubted(bases)
        if seats and about.varies_by_process:
            tests.append(notes.SETS_TESTED)
            yield from examination.in_other_processes(seats)
        seats = _undoubted(bases)
        is_called_by_a_script = about.kind in ("function", "class") and not (
            about.batch or self._guess.form.receives in FRAMEWORKS
        )
        keeps_state = not all(self._surveys[SEATS[seat]].is_strict for seat in seats)
        if seats and is_called_by_a_script and (about.compares_identity or keeps_state):
            boards = examination.boards[: 0 if keeps_state else None]  # with none, it plays games
            yield from examination._replace(seats=seats, boards=boards).with_another_caller()

    def _table_in(self, session: Session, seats: tuple[str, ...]) -> TableAgent:
        """Return how the code plays in another process, or after some games."""
        table, interpreter = blank_table(self), self._interpreter.within(session)
        table.source, bases = None, {}
        for seat in seats:
            with closing(Survey(interpreter, SEATS[seat], repeats=False)) as survey:
                bases[seat], _ = fill_seat(table, survey, self.needs_whole_games)
        table.bases = bases
        return table

    def _cross_examine(
        self, table: TableAgent, bases: dict[str, Basis]
    ) -> tuple[list[str], dict[str, str]]:
        """Correct the table and its bases by what is found. Return the tests, and by seat what
        its loss needs, if anything."""
        unbeaten = {seat: bases[seat] for seat in self.seats if not _is_beaten(table, seat, bases)}
        is_by_board = all(survey.is_strict for survey in self._surveys.values() if survey.kept)
        is_by_board = not self.needs_whole_games and (
            is_by_board or self._reading.deterministic or self._session.about.batch
        )
        boards = table.graph.boards(np.flatnonzero(table.known & is_by_board))
        proved = replace(table, policy=table.policy.copy(), known=table.known.copy(), source=None)

        def covered(boards: Boards) -> Floats:
            return proved.answer(boards) * proved.known[proved.graph.locate(boards), None]

        examination = Examination(self._interpreter, self.seats, covered, boards, self._table_in)
        tests, conditions = list[str](), dict[str, str]()
        for doubt, seats, other, condition in self._findings(examination, unbeaten, tests):
            for seat in [seat for seat in seats if seat in unbeaten]:
                bases[seat] = unbeaten[seat] = doubt
                if other and _is_beaten(other, seat, other.bases or {}):
                    table.take_seat(other, seat)
                    bases[seat] = other.basis(seat)
                    conditions |= {seat: condition} if condition else {}
                    del unbeaten[seat]
            if not unbeaten:
                break
        for seat in (seat for seat in unbeaten if bases[seat] == "played"):  # by what it has kept
            bases[seat] = self._surveys[SEATS[seat]].basis(is_played_out=True)
        return tests, conditions

    def tabulated(self) -> TableAgent:
        table = blank_table(self)
        surveys = {seat: self._surveys[SEATS[seat]] for seat in self.seats}
        found = {seat: fill_seat(table, s, self.needs_whole_games) for seat, s in surveys.items()}
        bases = {seat: basis for seat, (basis, _) in found.items()}
        tests, conditions = self._cross_examine(table, bases)
        caveats = [f"As {seat}, {condition}" for seat, condition in conditions.items()]
        found = {seat: (bases[seat], n) for seat, (_, n) in found.items() if seat not in conditions}
        safe = [seat for seat in self.seats if not _is_beaten(table, seat, {})]
        others = []
        for variant in self._variants():
            # Only a tie rule or another form of the board can save an agent that is beaten.
            is_rival = "form" in variant.changes
            if safe or "ties" in variant.changes or (is_rival and self._guess.plays_well):
                try:
                    others.append(self._alternative(variant))
                except InputError:  # which shows that a rival form is not the right one
                    doubt = notes.unproved(variant)
                    caveats += [] if is_rival else [doubt.sentence]
                    if variant.ruled_out_by and not is_rival:
                        bases |= dict.fromkeys(safe, doubt)
        table.bases, table.alternatives = bases, tuple(others)
        table.notes = (*self.notes, *notes.on_the_proof(found, tests))
        table.caveats = (*self.caveats, *caveats)
        return table

    @property
    def caveats(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(notes.caveats(self._session, self._guess, self._interpreter.only_number()))

    def _variants(self) -> list[Variant]:
        usual = self._guess.form.options()
        rivals = [
            Variant(form.options(), "it sees the board in another way", {"form": form}, usual)
            for form in self._guess.rivals
        ]
        return [*self._interpreter.variants(), *rivals]

    def _alternative(self, variant: Variant) -> Alternative:
        options, condition, changes, ruled_out_by = variant
        form, table = changes.get("form", self._guess.form), blank_table(self)
        is_rival = form != self._guess.form
        reading = self._reading.model_copy(
            update={} if is_rival else changes | {"faults": "forfeit"}
        )
        answers = self._guess.format._replace(rows_from=form.rows_from)
        interpreter = Interpreter(self._session, form, answers, reading)
        for side in map(SEATS.__getitem__, self.seats):
            kept = {} if is_rival else self._surveys[side].kept
            with closing(Survey(interpreter, side, kept, is_strict=False)) as survey:
                fill_by_board(table, survey)
        return Alternative(options, condition, table.policy, ruled_out_by)


def _undoubted(bases: Mapping[str, Basis]) -> tuple[str, ...]:
    return tuple(seat for seat, basis in bases.items() if not isinstance(basis, Doubt))


def _is_beaten(table: TableAgent, seat: str, bases: Mapping[str, Basis]) -> bool:
    is_lost = shortest_loss(table.graph, table.policy, SEATS[seat]) is not None
    return is_lost and bases.get(seat) != UNREPEATED


class _Game:
    """A copy of the code, called once for each board, which draws as it usually does."""

    def __init__(self, interpreter: Interpreter, copy: Copy) -> None:
        self._interpreter, self._copy = interpreter, copy
        self._played: list[int] = []

    def answer(self, boards: Boards) -> Floats:
        session, form = self._interpreter.session, self._interpreter.form
        history = self._history(boards[0]) if len(boards) == 1 and form != OWN else None
        histories = None if history is None else [history]
        reply = session.ask(self._copy, Callee.sample, form, boards, histories=histories)
        return self._interpreter.read(boards, reply.answers)[0]

    def _history(self, one: Boards) -> tuple[int, ...] | None:
        """The squares played, if this board follows the last by a move of each side."""
        new = [square for square in np.flatnonzero(one).tolist() if square not in self._played]
        if len(new) > 2 or len(new) + len(self._played) != np.count_nonzero(one):
            return None
        self._played += sorted(new, key=lambda square: one[square] != (-1) ** len(self._played))
        is_in_turn = all(one[square] == (-1) ** ply for ply, square in enumerate(self._played))
        return tuple(self._played) if is_in_turn else None
