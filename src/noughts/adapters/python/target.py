"""Someone's function, class or object, and how its author would call it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from noughts.adapters.python import forms, held, signatures
from noughts.adapters.python.forms import Form, Size
from noughts.adapters.python.reach import Reach
from noughts.games.own.rules import Rules
from noughts.support.errors import InputError, unknown
from noughts.worker.failures import failure

_OWN_WRAPPER = "Wrap it in a function that takes a position and returns a move."


@dataclass
class About:
    """What can be told of some code before it is called."""

    kind: str  # function, class, policy, program or network
    place: str = ""  # its file, unless it was passed as an object
    method: str | None = None
    roles: dict[str, str] = field(default_factory=dict)  # by parameter
    positional: int = 1  # how many arguments Kaggle would pass
    is_for_kaggle: bool = False  # whether only that explains its parameters
    batch: bool = False
    is_told_its_mark: bool = False
    sees_history: bool = False  # whether what it is given shows the order of the moves so far
    shared: held.Held | None = None  # a global board that it reads
    unseen: str = ""  # what all its answers may depend on, if we can't follow that
    can_fork: bool = True
    varies_by_process: bool = False  # whether another hash seed, say, may give other answers
    compares_identity: bool = False  # whether its code has an `is` that may meet a mark
    set_place: str = ""  # a line on which it can build a set
    texts: set[str] = field(default_factory=set)  # the strings of its code
    blanks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how its file was loaded
    shape: tuple[int, ...] = ()  # of a network's input
    options: dict[str, str] = field(default_factory=dict)  # those that it states itself


class Target:
    """A function; or a class or an object, with the method that chooses its move."""

    def __init__(
        self,
        name: str,
        found: Any,
        method: str | None,
        args: Mapping[str, Any],
        rules: Rules | None = None,
    ) -> None:
        """`rules` are those of the user's own game, if it plays one."""
        self.rules = rules
        self.name, self.found, self.method, self.args = name, found, method, args
        self.is_class = isinstance(found, type)
        if not method and (self.is_class or not callable(found)):
            names = signatures.choosers(found)
            if len(names) != 1:
                choice = f", as in {name}.{names[0]}. It has {', '.join(names)}" if names else ""
                raise InputError(f"{name}: name the method that chooses its move{choice}.")
            self.method = names[0]
        self.function = getattr(found, self.method) if self.method else found
        if self.is_class:  # which is not made yet, since that may draw or leave a trace
            self.function = signatures.as_if_bound(found, str(self.method))
        self._own = signatures.parameters(self.function)
        self._constructors = signatures.parameters(found) if self.is_class else []
        self._positional: list[str] = []
        self._keywords: dict[str, str] = {}  # the roles of those that come after them

    def described(self, about: About, reach: Reach, size: Size, receives: str | None) -> About:
        """Complete `about`. Refuse code with a parameter that nothing tells how to fill."""
        if self._own and self._own[0].name == "self":
            raise InputError(f"{self.name} is a method. Make an instance, or give its class.")
        every = [*self._own, *self._constructors]
        for name in (name for name in self.args if not signatures.takes(every, name)):
            problem = unknown("parameter", name, [one.name for one in every])
            raise InputError(f"--arg for {self.name}: {problem}")
        read = reach.words["global"] - reach.words["assignment"]
        about.shared = (
            None if about.batch or self.rules else held.shared_board(self.function, read, size)
        )
        about.roles = signatures.roles(self._own, self.args, about.shared is not None)
        about.method, self._positional = self.method, [*about.roles]
        self._keywords = signatures.keyword_roles(self._own, about.roles, self.args)
        about.texts, about.compares_identity = reach.words["text"], bool(reach.words["is"])
        about.kind = "class" if self.is_class else about.kind
        code = getattr(self.function, "__code__", None)
        about.positional = (
            code.co_argcount - inspect.ismethod(self.function) if code else len(about.roles)
        )
        words = about.texts | reach.words["attribute"]
        is_like_kaggles = receives == "kaggle" or {"board", "columns"} <= words
        if (
            list(about.roles.values()) == ["board", "unknown"]
            and is_like_kaggles
            and not self.rules
        ):
            about.roles[self._positional[1]], about.is_for_kaggle = "configuration", True
        about.roles |= self._keywords
        told = signatures.constructor_roles(self.found, signatures.MARKS) if self.is_class else {}
        about.is_told_its_mark = "mark" in (*about.roles.values(), *told.values())
        wrapper = _OWN_WRAPPER if self.rules else signatures.wrapper(about.place)
        if "board" not in about.roles.values():
            raise InputError(
                f"{self.name} takes no {'position' if self.rules else 'board'}. {wrapper}"
            )
        needed = [*about.roles.items(), *told.items()]
        if missing := [
            name
            for name, role in needed
            if (role == "unknown" or (role == "configuration" and self.rules))
            and name not in self.args
        ]:
            raise InputError(
                f"{self.name} needs a value for `{missing[0]}`, and noughts doesn't guess. Add "
                f"`{' '.join(f'--arg {name}=VALUE' for name in missing)}`. Or, if that depends "
                f"on the position: {wrapper}"
            )
        return about

    def player(self, form: Form, side: int, size: Size) -> Callable[..., Any]:
        """Return what to call in one game. A class gets a new instance, which is told its mark."""
        owner = self._instance(form, side, size) if self.is_class else self.found
        function: Callable[..., Any] = getattr(owner, self.method) if self.method else owner
        named = {
            name: value
            for name, value in self.args.items()
            if name not in self._positional and self._is_for(self._own, self._constructors, name)
        }
        return partial(function, **named) if named else function

    def by_position(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return a player that takes a value for each role by position, even for a keyword."""
        count, names = len(self._positional), self._keywords
        if not names:
            return function
        return lambda *each: function(*each[:count], **dict(zip(names, each[count:], strict=False)))

    @staticmethod
    def _is_for(own: list[inspect.Parameter], others: list[inspect.Parameter], name: str) -> bool:
        """A parameter of that name comes before anyone's `**kwargs`."""
        is_named, is_theirs = (name in [one.name for one in each] for each in (own, others))
        return is_named or (signatures.takes(own, name) and not is_theirs)

    def _instance(self, form: Form, side: int, size: Size) -> Any:
        mine, theirs = forms.own_marks(form, side)
        values = {"mark": mine, "theirs": theirs, "configuration": forms.configuration(size)}
        roles = signatures.constructor_roles(self.found, (mine, theirs))
        given = {name: values.get(role) for name, role in roles.items()}
        given |= {
            n: v for n, v in self.args.items() if self._is_for(self._constructors, self._own, n)
        }
        try:
            return self.found(**given)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"making a {self.found.__name__} {failure(error)}. Give its arguments with --arg, "
                "or make one yourself and name that."
            ) from error
