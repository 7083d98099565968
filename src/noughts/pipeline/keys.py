"""What a result stands on in our own code and in libraries, so that a change recomputes it."""

import ast
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from noughts.support.checksums import add_checksum, is_intact
from noughts.support.digests import digest, file_digest
from noughts.support.files import CACHE, read_json, write_json
from noughts.support.sources import imported_names, source_text
from noughts.worker.failures import is_library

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


def library_state(library: str, unchanged_since_ns: int | None = None) -> str:
    """Return a fingerprint of a library, named as in ".../site-packages/numpy".

    Its files are read only when one has been touched. If that was after the given time, then code
    may have run on either version, and the fingerprint fits none.
    """
    site, name = os.path.split(Path(sys.prefix, library))
    files = sorted(_files_in(site, name))
    if unchanged_since_ns and any(changed > unchanged_since_ns for *_, changed in files):
        return "changed"

    def contents() -> str:
        return digest([(path.removeprefix(site), file_digest(Path(path))) for path, *_ in files])

    return remembered_digest(digest(files), contents) if files else "missing"


def network_runtime(files: list[Path]) -> dict[str, str]:
    """Return the fingerprint of the library that plays a network, if these files include one."""
    spec = find_spec("onnxruntime") if any(file.suffix == ".onnx" for file in files) else None
    return {spec.name: library_state(str(Path(str(spec.origin)).parent))} if spec else {}


def python_state() -> str:
    """Return a fingerprint of Python, and of all that tells it where to look for modules."""
    options = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    options.pop("PYTHONHASHSEED", None)  # a worker is given its own
    paths = [file for at in sys.path if is_library(at) for file in sorted(Path(at).glob("*.pth"))]
    listed = [file.read_bytes().replace(bytes(Path.cwd()), b"") for file in paths]
    return digest(sys.version, sorted(options.items()), listed)


def _files_in(folder: str, stem: str = "") -> Iterator[tuple[str, int, int]]:
    """Yield the path, size and change time of each file, under the entries with this stem."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == "__pycache__" or stem not in ("", entry.name.partition(".")[0]):
                continue
            if entry.is_dir():
                yield from _files_in(entry.path)
            elif entry.is_file():
                yield entry.path, entry.stat().st_size, entry.stat().st_ctime_ns
