"""What a function's parameters are for, and which method of a class chooses the move."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable
from inspect import Parameter
from types import MethodType
from typing import Any

_MOVE = r"(best_?|next_?|ai_?|computer_?|comp_?|bot_?|my_?)?(move|action)"
# The names that people give to what chooses a move, the likeliest first.
_CHOOSERS = (
    rf"((get|choose|select|pick|find|decide|compute)_?)?{_MOVE}",
    r"act|choose|decide|policy|predict|(my_?)?agent",
    rf"make_?{_MOVE}|play|minimax|__call__",
    r".*(move|action)",
)
_MARK = r"(player|mark|marker|symbol|sym|letter|char|side|piece|sign|token|stone|colou?r|turn)"
MARKS = ("X", "O", "x", "o", 1, -1, 2)
_SUFFIX = rf"(_?{_MARK})?(_?(id|num|number|to_?move))?"
_ROLES = {
    "configuration": r"(conf|config|configuration|cfg)(_dict)?",
    "moves": r"(valid|legal|available|avail|possible|free|empty|open)_?(moves|actions|squares|"
    r"cells|positions|spots|columns|cols)?|moves|actions|positions",
    "theirs": rf"(opp|opponent|other|enemy|human|their|them|user)s?{_SUFFIX}",
    "mark": rf"((ai|my|our|own|computer|comp|cpu|bot|agent|current|curr?|active|whose)_?)?{_MARK}"
    rf"{_SUFFIX}|me|mine|who|ai|computer|cpu|bot|mover|to_?(move|play)|xo|x_or_o",
    "board": r"\w*(board|grid|state|obs|observation)\w*|position|pos|cells|squares|field|b|s",
}


def parameters(function: Callable[..., Any]) -> list[Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # some built-in callables have no signature
        return [Parameter("board", Parameter.POSITIONAL_ONLY)]


def is_required(one: Parameter) -> bool:
    return one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)


def takes(found: list[Parameter], name: str) -> bool:
    return any(one.name == name or one.kind == one.VAR_KEYWORD for one in found)


def as_if_bound(kind: type, method: str) -> Callable[..., Any]:
    """Return a method with the signature that it has on an instance."""
    function: Callable[..., Any] = getattr(kind, method)
    is_static = isinstance(inspect.getattr_static(kind, method), staticmethod | classmethod)
    return function if is_static else MethodType(function, kind)


def role_of(name: str) -> str:
    """Return what a parameter of this name is known to mean, or else "unknown"."""
    found = (role for role, names in _ROLES.items() if re.fullmatch(names, name.lower()))
    return next(found, "unknown")


def roles(found: list[Parameter], given: Collection[str], has_global_board: bool) -> dict[str, str]:
    """Return what to pass for each positional parameter, up to the last one that needs a value.

    The board must go somewhere, so a function's first unnamed parameter takes it. That doesn't
    hold where the function can read a global board.
    """
    names = [one.name for one in found if is_required(one) and one.kind != one.KEYWORD_ONLY]
    if (
        not names
        and found
        and (role_of(found[0].name) == "board" or found[0].kind == Parameter.VAR_POSITIONAL)
    ):
        names = [found[0].name]
    filled = {name: "given" if name in given else role_of(name) for name in names}
    if list(filled.values()).count("mark") == 2 and "player" in filled:
        filled["player"] = "theirs"  # beside `computer`, that is the human
    if "board" not in filled.values() and not has_global_board:
        rest = [name for name in names if name not in given]
        first = [name for name in rest if filled[name] == "unknown" or len(rest) == 1]
        filled |= dict.fromkeys(first[:1], "board")
    for place, name in enumerate(names):  # two parameters can't mean one thing
        if filled[name] != "given" and filled[name] in map(filled.get, names[:place]):
            filled[name] = "unknown"
    return filled


def keyword_roles(
    found: list[Parameter], filled: dict[str, str], given: Collection[str]
) -> dict[str, str]:
    """Return the role of each other parameter to fill: a required one, or a mark with a default."""
    roles = dict[str, str]()
    for one in (one for one in found if one.name not in (*filled, *given)):
        role = role_of(one.name)
        role = "unknown" if role in (*filled.values(), *roles.values()) else role
        is_a_mark = role in ("mark", "theirs") and type(one.default) in (str, int)
        if is_required(one) or (is_a_mark and one.default in MARKS):
            roles[one.name] = role
    return roles


def constructor_roles(kind: type, marks: Collection[Any]) -> dict[str, str]:
    """Return the role of each parameter to fill. One with a default gets a mark if that is one."""
    found = {}
    for one in parameters(kind):
        is_known = (role := role_of(one.name)) in ("mark", "theirs", "configuration")
        if is_required(one) or (is_known and one.default in marks):
            found[one.name] = role if is_known else "unknown"
    return found


def likeliest(names: Iterable[str]) -> list[str]:
    """Return those of some functions or methods that sound most like choosing a move, or all."""
    names = list(names)
    for pattern in _CHOOSERS:
        if found := [n for n in names if re.fullmatch(pattern, n.rpartition(".")[2].lower())]:
            return found
    return names


def names_a_move(name: str) -> bool:
    """Return whether a name says that it chooses a move. One such as `play` only may."""
    return any(re.fullmatch(pattern, name.rpartition(".")[2].lower()) for pattern in _CHOOSERS[:2])


def choosers(owner: Any) -> list[str]:
    """Return the methods of a class or an object that could be the one that chooses."""
    kind = owner if isinstance(owner, type) else type(owner)
    methods = dict(inspect.getmembers(kind, inspect.isroutine))
    own = [name for name in methods if not name.startswith("_") or name == "__call__"]
    return likeliest(name for name in own if not inspect.isbuiltin(methods[name]))


def wrapper(place: str) -> str:
    """Return the advice for code that can't be called as it stands. `place` is its file, if any."""
    where = (
        f" to {place}, complete it, and name {place}:for_noughts" if place else ", and pass that"
    )
    return (
        f"Add a wrapper like this{where}:\n\n"
        'def for_noughts(board, mark):  # such as "XO..X...." and "O"\n'
        '    cells = [{"X": "X", "O": "O", ".": " "}[cell] for cell in board]  # in your marks\n'
        "    answer = ...  # put the cells where your code wants them, and call it\n"
        "    return answer  # only the move: a square, or a row and a column, counted from 0"
    )
