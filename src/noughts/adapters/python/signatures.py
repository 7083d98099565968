"""What a function's parameters are for, and which method of a class chooses the move."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable
from types import MethodType
from typing import Any

_MOVE = r"(best_?|next_?|ai_?|computer_?|comp_?|bot_?|my_?)?(move|action)"
# The names that people give to what chooses a move, the likeliest first.
_CHOOSERS = (
    rf"((get|choose|select|pick|find|decide|compute)_?)?{_MOVE}",
    r"act|choose|decide|policy|predict|(my_?)?agent",
    rf"make_?{_MOVE}|play|minimax|__call__",
)
_ROLES = {
    "configuration": r"(conf|config|configuration|cfg)(_dict)?",
    "moves": r"(valid|legal|available|avail|possible|free|empty)_?(moves|actions|squares|cells|"
    r"positions|spots)?|moves|actions|positions",
    "theirs": r"(opp|opponent|other|enemy|human|their|user)s?(_?\w+)?",
    "mark": r"(\w+_)?(ai|my|computer|bot|current|cur)?(player|mark|marker|symbol|letter|side|piece|"
    r"sign|token|colou?r|turn)(_?(id|num|number))?|me|who|ai|computer|bot",
    "exploration": r"eps|epsilon|exp(loration)?_?rate",
    "unknown": r"(max_?)?depth|alpha|beta|(is_?)?max\w*|model|net|q|q_?table",
}


def required(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # some built-in callables have no signature
        return ["board"]
    needed = [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]
    takes_any = [p.name for p in parameters if p.kind <= p.VAR_POSITIONAL]
    return needed or takes_any[:1]


def positional(function: Callable[..., Any]) -> int:
    """How many arguments Kaggle would pass: one for each parameter, with a default or not."""
    code = getattr(function, "__code__", None)
    return code.co_argcount - inspect.ismethod(function) if code else len(required(function))


def as_if_bound(kind: type, method: str) -> Callable[..., Any]:
    """A method with the signature that it has on an instance."""
    function: Callable[..., Any] = getattr(kind, method)
    is_static = isinstance(inspect.getattr_static(kind, method), staticmethod | classmethod)
    return function if is_static else MethodType(function, kind)


def for_constructor(kind: type, marks: Collection[Any]) -> dict[str, str]:
    """The role of each parameter that we fill. One with a default gets a mark if that is one."""
    found = {}
    for name, parameter in inspect.signature(kind).parameters.items():
        is_required, role = parameter.default is parameter.empty, role_of(name)
        if role in ("mark", "theirs", "configuration"):
            if is_required or parameter.default in marks:
                found[name] = role
        elif name == "name" and is_required:
            found[name] = "name"
    return found


def role_of(name: str) -> str | None:
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, name.lower())), None)


def roles(names: list[str]) -> list[str] | None:
    """What to pass for each parameter, or None if that can't be told."""
    found = [role_of(name) for name in names]
    if len(names) == 1:
        return ["board"]
    if len(names) == 3 and found.count("mark") == 2 and "player" in names:
        found[names.index("player")] = "theirs"  # beside `computer`, that is the human
    unnamed = iter(["board", "mark"] if len(names) == 2 else ["board"])
    filled = [role or next(unnamed, "unknown") for role in found]
    is_clear = "board" in filled and "unknown" not in filled and len(set(filled)) == len(filled)
    if is_clear:
        return filled
    # A depth or a flag would take a mark without complaint, and be another agent.
    return ["board", "mark"] if len(names) == 2 and "unknown" not in found else None


def likeliest(names: Iterable[str]) -> list[str]:
    """Those of some functions or methods that sound most like choosing a move, or else all."""
    names = list(names)
    for pattern in _CHOOSERS:
        if found := [n for n in names if re.fullmatch(pattern, n.rpartition(".")[2].lower())]:
            return found
    return names


def names_a_move(name: str) -> bool:
    """Whether a function's name says that it chooses a move. One such as `play` only may."""
    return any(re.fullmatch(pattern, name.rpartition(".")[2].lower()) for pattern in _CHOOSERS[:2])


def choosers(owner: Any) -> list[str]:
    """The methods of a class or an object that could be the one that chooses."""
    kind = owner if isinstance(owner, type) else type(owner)
    methods = dict(inspect.getmembers(kind, inspect.isroutine))
    own = [name for name in methods if not name.startswith("_") or name == "__call__"]
    return likeliest(name for name in own if not inspect.isbuiltin(methods[name]))
