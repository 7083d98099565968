"""Someone's function, class or object, called with boards. What comes back is plain data."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.python import forms, held, signatures, watching, wrappers
from noughts.adapters.python.forms import Form, Game
from noughts.adapters.python.replies import FAILED, MOST_ITEMS, Reply, as_data, placed
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.worker.failures import AgentError, failure


class Target(NamedTuple):
    """A function or an object; or a class, with the name of a method if the user gave one."""

    found: Any
    method: str | None = None


class Callee:
    def __init__(
        self,
        name: str,
        target: Target,
        game: Game,
        batch: bool = False,
        renew: Callable[[], Target] | None = None,
        place: str = "",
    ) -> None:
        """`renew` gives the target as it was at the start. `place` is the file that it is in."""
        self.name, self.game, self.batch, self.renew, self.place = name, game, batch, renew, place
        self.target = self._with_method(target)
        self.clock: MutableSequence[int] | memoryview = [0]  # the place of the board in hand
        self.errors: dict[str, BaseException] = {}
        self._functions: dict[tuple[Form, int], Callable[..., Any]] = {}
        self._generators = watching.Generators()
        self._pid = os.getpid()
        function = self._function(Form(), 1)
        self.parameters = signatures.required(function)
        self.roles = self._roles(function)
        self.shared = None if batch else held.shared_board(function, game)
        is_class = isinstance(target.found, type)
        self.about: dict[str, Any] = {
            "kind": "class" if is_class else "function",
            "method": self.target.method,
            "parameters": self.parameters,
            "roles": self.roles,
            "restarts": is_class or renew is not None,
            "is_object": not inspect.isfunction(function),
            "batch": batch,
            "shared": [self.shared.name, self.shared.blank] if self.shared else None,
            "place": place,
            "called": self._called(),
            "wrapper": wrappers.for_signature(self._called(), function, place, game),
        }

    def ask(self, boards: Boards, form: Form, afresh: bool = False) -> Reply:
        """The boards all have one side to move. `afresh` starts a new game first."""
        if afresh:
            self._functions.clear()
            if self.renew and not isinstance(self.target.found, type):
                self.target = self._with_method(self.renew())
        side = int(forms.sides(boards[:1])[0])
        is_new = (form, side) not in self._functions
        function = self._function(form, side)
        if not self._generators.states or (is_new and not afresh and self.target.method):
            self._generators.find()
        before, states = watching.variables(function), self._generators.all()
        arguments = self._arguments(boards, form, side)
        calls = self._all_at_once if self.batch else self._one_by_one
        answers, drew = self._generators.watch(calls(function, arguments, boards, form))
        changed = watching.variables(function) != before
        if self._generators.any_moved(states) and (afresh or self.batch or len(boards) == 1):
            drew = list(range(len(boards)))
        elif self._generators.has_news:  # ask again, now watching that one after each call
            return self.ask(boards, form)
        return Reply(answers, drew, changed)

    def _one_by_one(
        self, function: Callable[..., Any], columns: list[Any], boards: Boards, form: Form
    ) -> Iterator[Any]:
        clock, at = self.clock, self.roles.index("board")
        for place, arguments in enumerate(zip(*columns, strict=False)):
            clock[0] = place
            try:
                if self.shared is None:
                    answer = function(*arguments)
                else:
                    with self._sharing(function, boards[place : place + 1], arguments[at], form):
                        answer = function(*arguments)
                if type(answer) is not int or abs(answer) > MOST_ITEMS:
                    after = (
                        as_data(arguments[at]) if answer is None else (answer := as_data(answer))
                    )
                    answer = placed(boards[place : place + 1], after, form) or answer
            except BaseException as error:
                answer = self._failed(error)
            if os.getpid() != self._pid:  # it forked, and this is the copy
                os._exit(0)
            yield answer

    def _sharing(
        self, function: Callable[..., Any], one: Boards, given: Any, form: Form
    ) -> AbstractContextManager[None]:
        """Have its global board show the position too, if that is written in the same marks."""
        if not self.shared or forms.mark_value(form.marks[2]) != self.shared.blank:
            return nullcontext()
        if form.receives != self.shared.receives:
            given = forms.shaped(one, form._replace(receives=self.shared.receives), self.game)[0]
        return held.showing(function, self.shared.name, given)

    def _all_at_once(
        self, function: Callable[..., Any], columns: list[Any], boards: Boards, form: Form
    ) -> list[Any]:
        try:
            given = function(*columns)
            if isinstance(given, tuple) and given and np.ndim(given[0]) > 1:
                given = given[0]  # a policy, with a value beside it
            if hasattr(given, "shape") and np.prod(given.shape) <= len(boards) * MOST_ITEMS:
                given = given if hasattr(given, "tolist") else np.asarray(given)
                answers = given.tolist()
            else:
                answers = list(map(as_data, islice(given, len(boards) + 1)))
            if not isinstance(answers, list) or len(answers) != len(boards):
                raise AgentError(f"didn't return one answer for each of {len(boards)} boards")
        except BaseException as error:
            answers = [self._failed(error)] * len(boards)
        if os.getpid() != self._pid:
            os._exit(0)
        return answers

    def _failed(self, error: BaseException) -> dict[str, str]:
        if isinstance(error, KeyboardInterrupt):
            raise error
        self.errors.setdefault(failure(error), error)
        return {FAILED: failure(error)}

    def _arguments(self, boards: Boards, form: Form, side: int) -> list[Any]:
        """For each parameter, what it gets for each board."""
        given = forms.shaped(boards, form, self.game)
        if self.batch and isinstance(given, np.ndarray) and given.dtype.kind == "i":
            given = given.astype(np.float32)
        mine, theirs = forms.own_marks(form, side)

        def each(value: Any) -> Iterable[Any]:
            return np.full(len(boards), value) if self.batch else repeat(value)

        makers: dict[str, Callable[[], Any]] = {
            "board": lambda: given,
            "mark": lambda: each(mine),
            "theirs": lambda: each(theirs),
            "configuration": lambda: each(forms.configuration(self.game)),
            "exploration": lambda: repeat(0.0),
            "moves": lambda: forms.legal_moves(boards, form, self.game),
        }
        if form.receives == "kaggle":
            makers["mark"] = makers["configuration"]
        return [makers[role]() for role in self.roles]

    def _function(self, form: Form, side: int) -> Callable[..., Any]:
        """Each seat has its own instance of a class, which may be told its mark."""
        if (form, side) not in self._functions:
            owner, method = self.target
            owner = self._instance(owner, form, side) if isinstance(owner, type) else owner
            self._functions[form, side] = getattr(owner, method) if method else owner
        return self._functions[form, side]

    def _instance(self, kind: type, form: Form, side: int) -> Any:
        parameters = inspect.signature(kind).parameters
        mine, theirs = forms.own_marks(form, side)
        values = {"mark": mine, "theirs": theirs, "configuration": forms.configuration(self.game)}
        given = {}
        for name, parameter in parameters.items():
            role, default = signatures.role_of(name) or "", parameter.default
            if role in values and (default is parameter.empty or default in (mine, theirs)):
                given[name] = values[role]
            elif name == "name" and default is parameter.empty:
                given[name] = str(mine)
        try:
            return kind(**given)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"making a {kind.__name__} {failure(error)}. Make one yourself, as in "
                f"`bot = {kind.__name__}({', '.join(signatures.required(kind))})`, and "
                + (f"name {self.place}:bot." if self.place else "pass that.")
            ) from error

    def _with_method(self, target: Target) -> Target:
        found, method = target
        if method or (callable(found) and not isinstance(found, type)):
            return target
        names = signatures.choosers(found)
        if len(names) != 1:
            choice = f", as in {self.name}.{names[0]}. It has {', '.join(names)}" if names else ""
            raise InputError(f"{self.name}: name the method that chooses its move{choice}.")
        return Target(found, names[0])

    def _called(self) -> str:
        """How a wrapper would write the function."""
        found, method = self.target
        name = self.name.rpartition(":")[2]
        if isinstance(found, type):
            name = f"{found.__name__}({'mark' * len(signatures.required(found)[:1])})"
        return f"{name}.{method}" if method else name

    def _roles(self, function: Callable[..., Any]) -> list[str]:
        if self.parameters[:1] == ["self"]:
            raise InputError(f"{self.name} is a method. Make an instance, or give its class.")
        if found := signatures.roles(self.parameters):
            return found
        takes = f"takes ({', '.join(self.parameters)})" if self.parameters else "takes no board"
        advice = wrappers.for_signature(self._called(), function, self.place, self.game)
        raise InputError(f"{self.name} {takes}, so noughts can't tell how to call it. {advice}")
