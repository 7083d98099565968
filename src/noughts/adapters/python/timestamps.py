"""Where a reading of the clock goes, as the source of the code shows.

The code gets the real time, so it runs as it always does. The reading is traced through arithmetic,
formatting and variables. Whatever can't be traced counts as a decision.
"""

import ast
import linecache
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice
from types import CodeType
from typing import Literal, TypeAlias

from noughts.worker.failures import is_library

Use: TypeAlias = Literal["seed", "decision"]

_OUTPUTS = set("print pprint write debug info warning error log sleep".split())
_SEEDS = {"seed", "default_rng", "RandomState", "Random"}
_FORMATTERS = set(
    "abs ctime divmod dumps float format fromtimestamp gmtime int localtime max min repr round str "
    "strftime timedelta".split()
)
_PASSED_ON = (
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Attribute, ast.keyword),
    *(ast.FormattedValue, ast.JoinedStr, ast.Tuple, ast.List, ast.Dict),
)
_parents: dict[ast.AST, ast.AST] = {}


@cache
def uses(code: CodeType, offset: int) -> set[Use]:
    """What the result of the call at this instruction is used for, other than being printed."""
    _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
    for node in ast.walk(_tree(code.co_filename)):
        if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == (line, column):
            return set(_uses_of(node, set()))
    return {"decision"}


@cache
def _tree(file: str) -> ast.Module:
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return ast.Module([], [])
    _parents.update(
        (child, node) for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
    )
    return tree


def _uses_of(node: ast.AST, traced: set[ast.AST]) -> Iterator[Use]:
    if node in traced:
        return
    traced.add(node)
    parent = _parents[node]
    called = _name(parent.func) if isinstance(parent, ast.Call) else None
    if called in _OUTPUTS and isinstance(_parents[parent], ast.Expr):
        return
    if called in _SEEDS:
        yield "seed"
    elif targets := _assigned_to(node):
        for target in targets:
            if not isinstance(target, ast.Name | ast.Attribute):
                yield "decision"
            for read in _reads_of(target):
                yield from _uses_of(read, traced)
    elif isinstance(parent, _PASSED_ON) or called in _FORMATTERS or _is_called_or_indexed(node):
        yield from _uses_of(parent, traced)
    else:
        yield "decision"


def _is_called_or_indexed(node: ast.AST) -> bool:
    match _parents[node]:
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return inner is node
    return False


def _assigned_to(node: ast.AST) -> list[ast.expr]:
    parent = _parents[node]
    match _parents.get(parent):
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            return [name for name, value in zip(names, values, strict=True) if value is node]
    match parent:
        case ast.Assign(targets):
            return [part for target in targets for part in getattr(target, "elts", [target])]
        case ast.AugAssign(target) | ast.AnnAssign(target):
            return [target]
    return []


def _reads_of(variable: ast.AST) -> Iterator[ast.AST]:
    """A global or an attribute may be read under its name in any of the user's files."""
    name, owner = _name(variable), _owner(variable)
    for root in [owner] if owner else map(_tree, _users_files()):
        for node in ast.walk(root):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load) or isinstance(
                node, ast.alias
            )
            if is_read and _name(node) == name and _owner(node) is owner:
                yield node


def _owner(variable: ast.AST) -> ast.AST | None:
    """The function whose local variable this is, if any."""
    if not isinstance(variable, ast.Name):
        return None
    scope: ast.AST | None = variable
    while scope := scope and _parents.get(scope):
        if isinstance(scope, ast.FunctionDef) and variable.id in _locals_of(scope):
            return scope
    return None


def _locals_of(function: ast.FunctionDef) -> set[str | None]:
    bound, outer = {_name(one) for one in function.args.args}, set[str]()
    waiting: list[ast.AST] = [*function.body]
    for node in waiting:
        if isinstance(node, ast.Global | ast.Nonlocal):
            outer.update(node.names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            waiting += ast.iter_child_nodes(node)
    return bound - outer


def _users_files() -> set[str]:
    """A notebook's cells are in no module, but Python keeps their lines."""
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    files = {*linecache.cache, *(space.get("__file__") for space in spaces)}
    return {file for file in files if isinstance(file, str) and not is_library(file)}


def _name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name):
            return name
        case ast.alias(name, renamed) if renamed:
            return name
    return None
