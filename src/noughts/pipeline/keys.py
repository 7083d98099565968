"""What a result stands on in our own code, so that it is recomputed when that changes."""

import ast
from functools import cache
from importlib.metadata import version

from noughts.support.digests import digest
from noughts.support.sources import imported_by, imported_names, source_text

# The libraries whose version can change a number or a figure.
LIBRARIES = ("numpy", "numba", "scipy", "pandas", "matplotlib", "jinja2")
# These only word messages and read settings, and a key holds the settings as they were read.
_NO_EFFECT = {"noughts.support.errors", "noughts.fields"}
# What is said to people. A job that shows a learner's texts takes them as settings.
_MESSAGES = {"InputError", "unknown", "print", "warn", "Said"}
_TEXTS = {"explanation", "rating_meaning", "trained_against"}


def modules_behind(*modules: str) -> list[str]:
    return sorted(imported_by(*modules) - _NO_EFFECT)


def code_key(modules: list[str]) -> dict[str, str]:
    """A fingerprint of what these modules do, and the versions of the libraries that they use."""
    used = {name.partition(".")[0] for module in modules for name in imported_names(module)}
    libraries = {name: library_version(name) for name in LIBRARIES if name in used}
    return {"noughts": digest([_module_digest(module) for module in modules]), **libraries}


def logic_digest(source: str) -> str:
    """A fingerprint of code that leaves out its layout, comments, docstrings and messages."""
    return digest(_logic(ast.parse(source)))


@cache
def library_version(name: str) -> str:
    return version(name)


@cache
def _module_digest(module: str) -> str:
    return logic_digest(source_text(module))


def _logic(node: object) -> object:
    match node:
        case list():
            return [part for item in node if (part := _logic(item)) is not None]
        case ast.Name():
            return node.id
        case ast.Constant():
            return repr(node.value)
        case ast.Expr(value=ast.Constant()):
            return None
        case ast.Call(func=ast.Name(id=name)) if name in _MESSAGES:
            return name
        case ast.keyword(arg="description"):
            return None
        case ast.FunctionDef(name=name) | ast.AnnAssign(ast.Name(id=name)) if name in _TEXTS:
            return None
        case ast.AST():
            return [type(node).__name__, *[_logic(getattr(node, field)) for field in node._fields]]
    return node
