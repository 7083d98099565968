"""What a piece of compiled Python refers to, read from its instructions without running it."""

import dis
from collections.abc import Iterator
from importlib.util import resolve_name
from inspect import CO_OPTIMIZED
from itertools import takewhile
from pathlib import Path
from types import CodeType
from typing import Literal, NamedTuple

_GLOBALS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_ATTRIBUTES = {"LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"}
_VIEWS = {"keys", "items"}  # `a.keys() - b` is a set


class Mention(NamedTuple):
    """`np.random.choice` is the variable `np` with a path, and two attributes."""

    kind: Literal[
        "global", "local", "attribute", "assignment", "field", "text", "set", "import", "is"
    ]
    name: str  # for an import, the variable that it sets
    place: str  # such as "bot.py:12"
    path: tuple[str, ...] = ()  # for an import, the module and then the names within it


def mentions(code: CodeType, package: str, with_definitions: bool = True) -> Iterator[Mention]:
    """Yield those of some code and of the code within it. A `def` alone runs nothing."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    steps = [step for step in steps if step.opname not in ("PRECALL", "NOP")]
    file = Path(code.co_filename).name
    for at, step in enumerate(steps):
        place = f"{file}:{(step.positions and step.positions.lineno) or code.co_firstlineno}"
        kind, value = step.opname, step.argval
        if kind in _GLOBALS or "LOAD_FAST" in kind or "DEREF" in kind:
            later = (steps[after] for after in range(at + 1, len(steps)))
            path = tuple(one.argval for one in takewhile(lambda s: s.opname in _ATTRIBUTES, later))
            *others, last = value if isinstance(value, tuple) else [value]  # two steps in one
            yield from (Mention("local", name, place) for name in others if "STORE" not in kind)
            if "LOAD" in kind:
                yield Mention("global" if kind in _GLOBALS else "local", last, place, path)
        elif kind in _ATTRIBUTES:
            yield Mention("attribute", value, place)
            if value in _VIEWS and "GET_ITER" not in [s.opname for s in steps[at + 2 : at + 3]]:
                yield Mention("set", "", place)
        elif kind in ("STORE_GLOBAL", "STORE_NAME", "DELETE_NAME", "STORE_ATTR"):
            yield Mention("field" if kind == "STORE_ATTR" else "assignment", value, place)
        elif kind == "IMPORT_NAME":
            yield from _imports(steps[at - 2 :], package, place)
        elif kind == "BUILD_SET" or isinstance(value, frozenset):
            if steps[at + 1].opname != "CONTAINS_OP":  # `x in {...}` shows no order
                yield Mention("set", "", place)
        elif kind == "IS_OP" and not isinstance(steps[at - 1].argval, bool | None):
            yield Mention("is", "is", place)
        elif kind == "LOAD_CONST" and isinstance(value, str):
            yield Mention("text", value, place)
    for inner in (one for one in code.co_consts if isinstance(one, CodeType)):
        is_definition = inner.co_flags & CO_OPTIMIZED and inner.co_name.isidentifier()
        if with_definitions or not is_definition:
            yield from mentions(inner, package, with_definitions)


def _imports(steps: list[dis.Instruction], package: str, place: str) -> Iterator[Mention]:
    """Read one import statement, from the two constants that come before its IMPORT_NAME."""
    level, names, module = (step.argval for step in steps[:3])
    module = resolve_name("." * level + module, package) if package else module
    if names == ("*",):
        yield Mention("import", "*", place, (module,))
        return
    # `import a.b` sets `a`, but `import a.b as c` and `from a.b import c` start from `a.b`.
    is_plain = not names and steps[3].opname != "IMPORT_FROM"
    stores = (step.argval for step in steps[3:] if step.opname.startswith("STORE_"))
    for name, stored in zip(names or [None], stores, strict=False):
        variable = stored[0] if isinstance(stored, tuple) else stored
        yield Mention("import", "", place, (module,))
        start = module.partition(".")[0] if is_plain else module
        yield Mention("import", variable, place, (start, name) if name else (start,))
