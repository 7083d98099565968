"""Someone's function, class or object, called with boards. What comes back is plain data."""

import inspect
import pickle
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.python import forms, held, signatures, wrappers
from noughts.adapters.python.caches import check_caches
from noughts.adapters.python.draws import UNFOLLOWED, Outcomes, Script, Uniform, draws
from noughts.adapters.python.forms import Form, Size
from noughts.adapters.python.generators import Others
from noughts.adapters.python.memory import Memory
from noughts.adapters.python.replies import MOST_ITEMS, Failed, NotAnInt, as_data, placed
from noughts.adapters.python.watch import Watch
from noughts.support.arrays import Boards, Bools
from noughts.support.errors import InputError
from noughts.worker import child
from noughts.worker.failures import AgentError, failure


class Target(NamedTuple):
    """A function or an object; or a class, with the name of a method if the user gave one."""

    found: Any
    method: str | None = None


class Question(NamedTuple):
    """Boards with one side to move."""

    form: Form
    boards: Boards
    legal: Bools  # per board and square
    histories: Sequence[tuple[int, ...]] | None = None  # per board: the squares played, if known
    with_values: bool = False  # whether a batch's value head is wanted, beside its policy

    def only(self, place: int) -> "Question":
        one = slice(place, place + 1)
        histories = self.histories and self.histories[one]
        return Question(self.form, self.boards[one], self.legal[one], histories, self.with_values)


class Reply(NamedTuple):
    answers: list[Any]  # per board, up to the first call that changed the code's memory
    drawn: dict[int, Outcomes]  # by place, wherever it drew or the like: all the answers found
    changed: bool


class Step(NamedTuple):
    """One outcome of one call."""

    answer: Any
    chance: float
    others: list[Script]  # these lead to further outcomes
    unseen: str
    changed: bool


@dataclass
class About:
    """What can be told of some code before it is called."""

    kind: str  # function, class, policy, program or network
    method: str | None
    parameters: list[str]
    roles: list[str]  # of each of those
    positional: int  # how many arguments it can take
    batch: bool
    is_told_its_mark: bool
    is_object: bool
    shared: held.Held | None  # a global board that it reads
    place: str  # its file
    called: str  # as a wrapper would write it
    wrapper: str
    unseen: str = ""  # what all its answers may depend on, if we can't follow that
    can_fork: bool = True
    is_in_memory: bool = False  # whether it was passed as an object, and not named
    words: set[str] = field(default_factory=set)  # the names and strings of its code
    blanks: list[str] = field(default_factory=list)
    stopped_at: int | None = None  # the line on which its file starts a game
    shape: tuple[int, ...] = ()  # of a network's input
    options: dict[str, str] = field(default_factory=dict)  # those that it states itself


class Callee:
    def __init__(self, name: str, target: Target, size: Size, batch: bool, place: str = "") -> None:
        """`place` is the file that the target is in."""
        self.name, self.size, self.batch, self.place = name, size, batch, place
        self.target = self._with_method(target)
        self._functions: dict[tuple[Form, int], Callable[..., Any]] = {}
        self._memory: Memory | None = None
        self._watch: Watch | None = None
        self.about = self._described()

    def watch(self, generators: Others) -> None:
        """From now on follow its draws, and notice whatever else it depends on."""
        self._watch = Watch([self.target.found], generators)
        self.about.unseen, self.about.can_fork = self._watch.unseen, self._watch.can_fork

    def reseed(self, seed: int) -> None:
        if self._watch:
            self._watch.generators.reseed(seed)

    def begin_survey(self, form: Form, side: int) -> bool:
        """Take note of its memory. False if there is no telling whether a call changes that."""
        with self._following() as drew_unseen:
            function = self._function(form, side)
            has_drawn = draws.used or drew_unseen()  # to make its instance
        self._functions[form, side], found = check_caches([function, self.target.found])
        self._memory = Memory([self._functions[form, side], found])
        return not has_drawn and not self._memory.is_opaque

    def remember(self) -> None:
        """Take note of its memory as it is now, for the steps that follow."""
        self._memory = Memory([*self._functions.values(), self.target.found])

    def sample(self, question: Question) -> Reply:
        """One call for each board, which draws as it usually would."""
        if self.batch:
            return Reply(self._call_with_batch(question), {}, self._has_changed())
        call, rows = self._caller(question), self._arguments(question)
        answers = [call(place, arguments) for place, arguments in enumerate(rows)]
        return Reply(answers, {}, self._has_changed())

    def survey(self, question: Question) -> Reply:
        """Every answer that each board may get, for as long as no call changes its memory."""
        with self._following(may_fork=True) as drew_unseen:
            if self.batch:
                draws.is_batch = True
                answers, drawn, changed = Reply(self._call_with_batch(question), {}, False)
                unseen = draws.unseen
            else:
                (answers, drawn, changed), unseen = self._survey(question), ""
            unseen = unseen or drew_unseen()
        for place, answer in enumerate(answers) if unseen else ():
            found = drawn.get(place, Outcomes([(1.0, answer)], "", False))
            drawn[place] = found._replace(unseen=unseen)
        return Reply(answers, drawn, changed or self._has_changed())

    def step(self, question: Question, script: Script) -> Step:
        """One call for one board, whose first draws go by the script."""
        with self._following() as drew_unseen:
            draws.reset(script)
            (answer,) = self._once(question)
            found = draws.chance, list(draws.pending), draws.unseen or drew_unseen()
        if self._has_changed():
            self._memory = None
        return Step(answer, *found, changed=self._memory is None)

    def _once(self, question: Question) -> list[Any]:
        if self.batch:
            return self._call_with_batch(question)
        return [self._caller(question)(0, next(self._arguments(question)))]

    def _survey(self, question: Question) -> Reply:
        call, memory = self._caller(question), self._memory
        has_changed = partial(memory.has_changed, False) if memory else bool
        answers, drawn = [], dict[int, Outcomes]()

        def again(place: int) -> Any:
            draws.began = perf_counter()
            return call(place, next(self._arguments(question.only(place))))

        for place, arguments in enumerate(self._arguments(question)):
            draws.began = perf_counter()
            answers.append(call(place, arguments))
            if draws.used:
                drawn[place] = draws.outcomes(answers[-1], partial(again, place), has_changed)
            if memory and (has_changed() or (place in drawn and drawn[place].changed)):
                return Reply(answers, drawn, True)
        return Reply(answers, drawn, False)

    def _has_changed(self) -> bool:
        return self._memory is not None and self._memory.has_changed()

    @contextmanager
    def _following(self, may_fork: bool = False) -> Iterator[Callable[[], str]]:
        """Yields a function that tells whether a generator that we don't follow has moved."""
        states = self._watch.generators.states if self._watch else list
        before = states()
        draws.reset()
        draws.following, draws.may_fork = self._watch is not None, may_fork and self.about.can_fork
        try:
            yield lambda: UNFOLLOWED if states()[: len(before)] != before else ""
        finally:
            draws.following = False
            draws.reset()

    def _caller(self, question: Question) -> Callable[[int, Sequence[Any]], Any]:
        form, progress = question.form, child.progress
        function = self._function(form, int(forms.sides(question.boards[:1])[0]))
        if self.about.shared and forms.mark_value(form.marks[2]) == self.about.shared.blank:
            function = partial(self._call_with_global_board, function, question)
        at = self.about.roles.index("board") if form.receives not in forms.FRAMEWORKS else 0

        def call(place: int, arguments: Sequence[Any]) -> Any:
            progress[child.PLACE] = place
            progress[child.CALLS] += 1
            try:
                answer = function(*arguments)
                if type(answer) is not int or abs(answer) > MOST_ITEMS:
                    answer = self._as_data(answer, arguments[at:], question.only(place))
            except BaseException as error:
                answer = _failed(error)
                draws.is_disturbed |= Uniform.__name__ in answer.what
            if draws.is_disturbed and draws.following:
                answer = self._call_without_stand_ins(question.only(place))
            child.leave_if_forked()
            return answer

        return call

    def _as_data(self, answer: Any, given: Sequence[Any], question: Question) -> Any:
        if question.form.receives == "kaggle":
            return NotAnInt(f"the {type(answer).__name__} {as_data(answer)!r}"[:80])
        after = as_data(given[0]) if answer is None else (answer := as_data(answer))
        board = forms.in_its_order(question.boards, question.form, self.size)
        return placed(board, after, question.form) or answer

    def _call_without_stand_ins(self, question: Question) -> Any:
        """For code that hands a draw to something that takes only a real float."""
        draws.notice()
        draws.following = draws.is_disturbed = False
        try:
            return self._once(question)[0]
        finally:
            draws.following = True

    def _call_with_global_board(self, function: Any, question: Question, *arguments: Any) -> Any:
        """Its own game passes the global board, so its helpers may look at either."""
        assert self.about.shared
        name, receives = self.about.shared[:2]
        board = arguments[self.about.roles.index("board")]
        if question.form.receives != receives:
            one = question.boards[child.progress[child.PLACE]][None]
            board = forms.shaped(one, question.form._replace(receives=receives), self.size)[0]
        with held.showing(function, name, board):
            return function(*arguments)

    def _call_with_batch(self, question: Question) -> list[Any]:
        count, side = len(question.boards), int(forms.sides(question.boards[:1])[0])
        function = self._function(question.form, side)
        try:
            given = function(*self._columns(question))
            if isinstance(given, tuple) and given and np.ndim(given[0]) > 1:
                given, *beside = given  # a policy, with a value beside it
                if question.with_values and beside:
                    values = np.reshape(beside[0].tolist(), count).tolist()
                    given = zip(
                        np.reshape(given.tolist(), (count, -1)).tolist(), values, strict=True
                    )
            if hasattr(given, "shape") and np.prod(given.shape) <= count * MOST_ITEMS:
                answers = (given if hasattr(given, "tolist") else np.asarray(given)).tolist()
            else:
                answers = list(map(as_data, islice(given, count + 1)))
            if not isinstance(answers, list) or len(answers) != count:
                raise AgentError(f"didn't return one answer for each of {count} boards")
        except BaseException as error:
            answers = [_failed(error)] * count
        child.leave_if_forked()
        child.progress[child.CALLS] += count
        return answers

    def _arguments(self, question: Question) -> Iterator[Sequence[Any]]:
        columns = self._columns(question)
        return zip(*columns, strict=False) if columns else repeat((), len(question.boards))

    def _columns(self, question: Question) -> list[Any]:
        """For each parameter, what it gets for each board."""
        (form, boards, legal, histories, _), size = question, self.size
        if form.receives == "openspiel":
            return [boards, histories or repeat(None)]
        given = forms.shaped(boards, form, size)
        if form.receives == "kaggle":  # it passes as many arguments as a function has
            return [given, (forms.configuration(size) for _ in given)][: self.about.positional]
        if form.receives == "pettingzoo":
            masks = forms.per_move(legal, form, size).astype(np.int8)
            pairs = zip(given, masks, strict=True)
            given = [{"observation": planes, "action_mask": mask} for planes, mask in pairs]
        if self.batch and isinstance(given, np.ndarray) and given.dtype.kind == "i":
            given = given.astype(np.float32)
        mine, theirs = forms.own_marks(form, int(forms.sides(boards[:1])[0]))

        def each(value: Any) -> Iterable[Any]:
            return np.full(len(boards), value) if self.batch else repeat(value)

        makers: dict[str, Callable[[], Any]] = {
            "board": lambda: given,
            "mark": lambda: each(mine),
            "theirs": lambda: each(theirs),
            "configuration": lambda: each(forms.configuration(size)),
            "exploration": lambda: repeat(0.0),
            "moves": lambda: forms.listed_moves(legal, form, size),
            "mask": lambda: forms.in_its_order(legal, form, size),
        }
        return [makers[role]() for role in self.about.roles]

    def _function(self, form: Form, side: int) -> Callable[..., Any]:
        """Each seat has its own instance of a class, which may be told its mark."""
        if (form, side) not in self._functions:
            owner, method = self.target
            owner = self._instance(owner, form, side) if isinstance(owner, type) else owner
            self._functions[form, side] = getattr(owner, method) if method else owner
        return self._functions[form, side]

    def _instance(self, kind: type, form: Form, side: int) -> Any:
        mine, theirs = forms.own_marks(form, side)
        values = {"mark": mine, "theirs": theirs, "configuration": forms.configuration(self.size)}
        given = signatures.for_constructor(kind, (mine, theirs))
        try:
            return kind(**{name: values.get(role, str(mine)) for name, role in given.items()})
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

    def _described(self) -> About:
        """A class is not made yet, since that may draw or leave a trace."""
        found, method = self.target
        function, called = getattr(found, method) if method else found, self.name.split(":")[-1]
        is_class = isinstance(found, type)
        told = signatures.for_constructor(found, ("X", "O", 1, -1, 2)) if is_class else {}
        if is_class:
            called = f"{found.__name__}({'mark' if signatures.required(found) else ''})"
            function = signatures.as_if_bound(found, str(method))
        called += f".{method}" if method and not called.endswith(f".{method}") else ""
        parameters = signatures.required(function)
        if parameters[:1] == ["self"]:
            raise InputError(f"{self.name} is a method. Make an instance, or give its class.")
        if not (roles := signatures.roles(parameters)):
            takes = f"takes ({', '.join(parameters)})" if parameters else "takes no board"
            function = self._function(Form(), 1)  # the wrapper looks for a board in its attributes
            advice = wrappers.for_signature(called, function, self.place, self.size)
            raise InputError(f"{self.name} {takes}, so noughts can't tell how to call it. {advice}")
        return About(
            kind="class" if is_class else "function",
            method=method,
            parameters=parameters,
            roles=roles,
            positional=signatures.positional(function),
            batch=self.batch,
            is_told_its_mark="mark" in (*roles, *told.values()),
            is_object=not inspect.isfunction(function),
            shared=None if self.batch else held.shared_board(function, self.size),
            place=self.place,
            called=called,
            wrapper=wrappers.for_signature(called, function, self.place, self.size),
            words=held.words_of(function),
        )


def _failed(error: BaseException) -> Failed:
    if isinstance(error, KeyboardInterrupt) and not child.pid:  # no Ctrl-C reaches a worker
        raise error
    what, pickled = failure(error), b""
    with suppress(Exception):  # it may hold anything
        error.add_note("".join(traceback.format_tb(error.__traceback__, -3)))
        pickled = pickle.dumps(error)
    return Failed(what, pickled)
