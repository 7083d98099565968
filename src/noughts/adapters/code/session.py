"""Loaded code in its worker: fresh starts of it, questions to it, and what went wrong on which."""

import os
import pickle
import re
import reprlib
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from noughts.adapters.python import forms
from noughts.adapters.python.callee import Callee, Question
from noughts.adapters.python.forms import OWN, Form, Size
from noughts.adapters.python.replies import Failed
from noughts.adapters.python.target import About
from noughts.agents.agent import MoveError
from noughts.core.game import Game
from noughts.games.lines.board import Board
from noughts.games.own.game import OwnGame, numbers_of
from noughts.games.own.rules import Route
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.support.heartbeat import beat
from noughts.worker.failures import NoKeyboard
from noughts.worker.process import StoppedError, Worker

Result = TypeVar("Result")
History: TypeAlias = tuple[int, ...]  # the squares played, counted from 0
FORFEIT_IT = "Add `--faults forfeit` to count that as a loss and see the game."


class LostError(MoveError):
    """The code has crashed or been stopped."""


class Unforked:
    """Stands in for a copy of code that can't be forked, in a worker or in our own process."""

    def __init__(self, code: Worker | Callee) -> None:
        self._code = code

    @property
    def is_closed(self) -> bool:
        return isinstance(self._code, Worker) and self._code.is_closed

    def ask(self, method: Callable[..., Result], *arguments: Any, seconds: float = 0) -> Result:
        if isinstance(self._code, Worker):
            return self._code.ask(method, *arguments)
        beat(0)
        keyboard, sys.stdin = sys.stdin, NoKeyboard()
        try:
            with Path(os.devnull).open("w", errors="ignore") as nowhere, redirect_stdout(nowhere):
                return method(self._code, *arguments)
        finally:
            sys.stdin = keyboard

    def copy(self) -> Self:
        self.ask(Callee.new_game)
        return self

    def close(self) -> None:
        pass

    def last_words(self) -> str:
        return ""


Copy: TypeAlias = Worker | Unforked


def size_of(game: Game) -> Size:
    """Code gets the layers of a board one under another."""
    if not isinstance(game, Board):
        return Size(0, 0, 0, False)
    return Size(game.layers * game.rows, game.columns, game.line, game.gravity)


class Session:
    def __init__(
        self, name: str, game: Game, loaded: Copy, about: About, reopen: Callable[[int], Worker]
    ) -> None:
        """`loaded` is never called itself, so each copy of it starts from the same state.

        `reopen` loads the code again in a new process, with the hash seed that it is given.
        """
        self.name, self.game, self.about, self._reopen = name, game, about, reopen
        self._process = loaded
        self._loaded = (
            Unforked(loaded) if isinstance(loaded, Worker) and not about.can_fork else loaded
        )
        self.changes: dict[str, str] = {}  # by any call for the proof; see `Watch.changes`
        self._scratch: Copy | None = None
        self.unchanged: list[Copy] = []  # copies whose calls left nothing behind, for another use
        self._seeds, self.draws_unseen = count(1000), False
        self.with_values = False  # see `Question`

    @property
    def board(self) -> Board:
        """Its game, for what is done only on a board."""
        assert isinstance(self.game, Board)
        return self.game

    def reopened(self, hash_seed: int) -> "Session":
        return self.after(self._reopen(hash_seed))

    def after(self, state: Copy) -> "Session":
        """Return a session whose fresh starts are copies of that state."""
        other = Session(self.name, self.game, state, self.about, self._reopen)
        other.changes = self.changes
        return other

    def close(self) -> None:
        self._process.close()

    def note(self, changes: dict[str, str]) -> None:
        self.changes.update(changes | self.changes)

    def start(self, state: Copy | None = None, seed: int | None = None) -> Copy:
        """A copy of the code as it was loaded, or of a later state."""
        if self._loaded.is_closed:
            raise LostError(f"{self.name} has crashed or hung, and can't be started again.")
        fresh = (state or self._loaded).copy()
        if state is None or self.draws_unseen:  # then it needs draws of its own
            fresh.ask(Callee.reseed, next(self._seeds) if seed is None else seed)
        return fresh

    def scratch(self) -> Copy:
        """One copy for all the calls that needn't start afresh."""
        if self._scratch is None or self._scratch.is_closed:
            self._scratch = self.start()
        return self._scratch

    def ask(
        self,
        copy: Copy,
        method: Callable[..., Result],
        form: Form,
        boards: Boards,
        *arguments: Any,
        histories: Sequence[History] | None = None,
        seconds: float = 0,
    ) -> Result:
        """Call a method of `Callee` with a question about some boards."""
        game, routes = self.game, list[Route]()
        if isinstance(game, OwnGame) and histories and self.about.sees_history:
            routes = [tuple(game.named([action + 1 for action in one])) for one in histories]
        elif isinstance(game, OwnGame):
            routes = game.routes(boards)
        facts = game.legal(boards), game.turns(boards)
        question = Question(form, boards, *facts, routes, histories, self.with_values)
        try:
            return copy.ask(method, question, *arguments, seconds=seconds)
        except StoppedError as stop:
            one = boards[min(stop.place, len(boards) - 1)]
            batch = f" (the first of a batch of {len(boards):,})" if self.about.batch else ""
            advice = stop.advice
            if self.about.kind == "program":
                advice += " A program must answer each line at once, and flush its output."
            error = LostError(
                f"{self.name} {stop.what} {self._where(one)}{batch}. {advice}"
                + ("" if form in (Form(), OWN) else f" {self._what_it_got(one, form)}")
            )
            error.position = one
            raise error from None

    def fault(
        self, one: Boards, form: Form, answer: Any, problem: str, more: str = ""
    ) -> InputError:
        """The error for an answer that is an exception, or no legal move."""
        where, cause = self._where(one), None
        if isinstance(answer, Failed):
            what = f"{answer.what} {where}."
            what += self._loaded.last_words() if self.about.kind == "program" else ""
            with suppress(Exception):  # not every exception can be rebuilt
                cause = pickle.loads(answer.pickled) if not self.about.place else None
        else:
            what = f"returned {reprlib.repr(answer)} {where}, which {problem}."
            if not more:
                what += f" {FORFEIT_IT}"
        if self.about.kind == "program" or not (
            self.game.has_graph and isinstance(self.game, Board)
        ):
            what += " If it remembers earlier turns, add --stateful."
        error = MoveError(f"{self.name} {what} {self._what_it_got(one, form)} {more}".rstrip())
        error.__cause__, error.position = cause, one
        return error

    def given(self, one: Boards, form: Form) -> str:
        """A board as the code gets it."""
        if form.receives == "openspiel":
            return "OpenSpiel's state"
        shaped = forms.shaped(one[None], form, size_of(self.board))[0]
        text = re.sub(r"\n\s*", " ", repr(shaped))
        text = text if len(text) < 400 else f"{text[:400]}…"
        if "mark" in self.about.roles.values() and form.receives not in forms.FRAMEWORKS:
            mark, _ = forms.own_marks(form, int(self.game.turns(one[None])[0]))
            text += f" and the mark to move, {mark!r}"
        return text

    def _where(self, one: Boards) -> str:
        text = self.game.text(one)
        return (
            f"on the board {text!r}" if isinstance(self.game, Board) else f"after the moves {text}"
        )

    def _what_it_got(self, one: Boards, form: Form) -> str:
        if isinstance(self.game, OwnGame):
            legal = self.game.written(self.game.names(numbers_of(one[None]).item())[:20])
            return f"It must return a move as `moves` gives it, or a list of them: {legal}."
        if self.about.kind == "program":
            return "It must write one line for each board: its move, counted from 1."
        options = "--receives and --marks change that, and --seat skips a seat"
        return f"It was given {self.given(one, form)}; {options}."
