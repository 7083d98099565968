"""What a result stands on in our own code, so that it is recomputed when that changes."""

import ast
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib.metadata import version

from noughts.support.checksums import add_checksum, is_intact
from noughts.support.digests import digest
from noughts.support.files import read_json, write_json
from noughts.support.locations import CACHE
from noughts.support.sources import imported_names, source_text

# The libraries whose version can change a number or a figure.
LIBRARIES = ("numpy", "numba", "scipy", "pandas", "matplotlib", "jinja2")
_REMEMBERED = CACHE / ".noughts-code"  # slow digests, each under a quick one of the same thing
_REMEMBERING = threading.Lock()
_digests: dict[str, str] = {}


def code_key(modules: list[str]) -> dict[str, str]:
    """A fingerprint of what these modules do, and the versions of the libraries that they use."""
    used = {name.partition(".")[0] for module in modules for name in imported_names(module)}
    libraries = {name: library_version(name) for name in LIBRARIES if name in used}
    return {"noughts": digest([_module_digest(module) for module in modules]), **libraries}


def logic_digest(source: str) -> str:
    """A fingerprint of code that leaves out its layout, comments and docstrings."""
    return digest(_logic(ast.parse(source)))


@cache
def library_version(name: str) -> str:
    return version(name)


def remember_digests() -> None:
    """Save the slow digests, which would otherwise be most of a run with nothing to do."""
    with _REMEMBERING:
        if _digests.keys() - _remembered().keys():
            _remembered().update(now := _digests.copy())
            write_json(_REMEMBERED, now)
            add_checksum(_REMEMBERED)


def remembered_digest(quick: str, slow: Callable[[], str]) -> str:
    """Return the digest that is remembered under a quick one, or else work it out."""
    _digests[quick] = _digests.get(quick) or _remembered().get(quick) or slow()
    return _digests[quick]


@cache
def _remembered() -> dict[str, str]:
    return read_json(_REMEMBERED) if _REMEMBERED.is_file() and is_intact(_REMEMBERED) else {}


@cache
def _module_digest(module: str) -> str:
    text = digest(source_text(module), source_text(__name__), sys.version_info[:2])
    return remembered_digest(text, lambda: logic_digest(source_text(module)))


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
        case ast.AST():
            return [type(node).__name__, *[_logic(getattr(node, field)) for field in node._fields]]
    return node
