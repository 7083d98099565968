"""Putting boards to code wherever it runs, and saying what went wrong on which."""

import re
import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from noughts.adapters.python import forms
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.forms import Form, Game
from noughts.adapters.python.replies import FAILED, Reply
from noughts.game import rules
from noughts.game.board import Board
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.worker.process import Child, StoppedError


class LostError(InputError):
    """The code has crashed or been stopped, so it can be asked nothing more."""


def game_of(board: Board) -> Game:
    return Game(board.rows, board.columns, board.line, board.gravity)


def text_of(one: Boards) -> str:
    return "".join(".XO"[cell] for cell in one.tolist())


def keys_of(boards: Boards) -> list[bytes]:
    keys: list[bytes] = np.ascontiguousarray(boards).view(f"S{boards.shape[1]}").ravel().tolist()
    return keys


@dataclass
class Calls:
    name: str
    callee: Callee | Child
    board: Board
    changed: bool = False  # whether a call has changed its variables

    @property
    def about(self) -> dict[str, Any]:
        return self.callee.about

    def ask(self, boards: Boards, form: Form, afresh: bool = False) -> Reply:
        """Its answers, in the order of the boards."""
        x_moves = rules.turns(boards) == 1
        if x_moves.any() and not x_moves.all():
            order = np.argsort(~x_moves, kind="stable")
            x, o = self.ask(boards[x_moves], form), self.ask(boards[~x_moves], form)
            answers, drew = x.answers + o.answers, x.drew + [len(x.answers) + n for n in o.drew]
            in_order = [answers[place] for place in np.argsort(order).tolist()]
            return Reply(in_order, order[drew].tolist(), self.changed)
        try:
            reply = self.callee.ask(boards, form, afresh)
        except StoppedError as stop:
            one = boards[min(stop.place, len(boards) - 1)]
            batch = f" (the first of a batch of {len(boards):,})" * self.about["batch"]
            advice = stop.advice
            if self.about["kind"] == "program":
                advice += " A program must answer each line at once, and flush its output."
            raise LostError(
                f"{self.name} {stop.what} on the board {text_of(one)!r}{batch}. {advice}"
                + ("" if form == Form() else f" {self._given(one, form)}")
            ) from None
        self.changed |= reply.changed
        return reply

    def fault(
        self, one: Boards, form: Form, answer: Any, problem: str, more: str = ""
    ) -> InputError:
        """The error for an answer that is an exception, or no legal move."""
        where, cause = f"on the board {text_of(one)!r}", None
        if isinstance(answer, dict) and FAILED in answer:
            what, cause = f"{answer[FAILED]} {where}.", self.callee.errors.get(answer[FAILED])
            if isinstance(self.callee, Child) and self.about["kind"] == "program":
                what += self.callee.last_words()
        else:
            what = f"returned {reprlib.repr(answer)} {where}, which {problem}."
            if not more:
                what += " Add `--faults forfeit` to count that as a loss and see the game."
        if self.changed:
            what += " If it remembers earlier turns, add --stateful."
        error = InputError(f"{self.name} {what} {self._given(one, form)} {more}".rstrip())
        error.__cause__ = cause
        return error

    def _given(self, one: Boards, form: Form) -> str:
        if self.about["kind"] == "program":
            return "It must write one line for each board: its move, counted from 1."
        given = re.sub(r"\n\s*", " ", repr(forms.shaped(one[None], form, game_of(self.board))[0]))
        given = given if len(given) < 200 else f"{given[:200]}…"
        if "mark" in self.about["roles"] and form.receives != "kaggle":
            mark, _ = forms.own_marks(form, int(rules.turns(one[None])[0]))
            given += f" and the mark to move, {mark!r}"
        return f"It was given {given}; --receives and --marks change that, and --seat skips a seat."
