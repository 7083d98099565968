"""What a user's agent or learner stands on: their own files, and the libraries that these use."""

import ast
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from noughts.adapters.names import PYTHON
from noughts.pipeline.keys import library_version
from noughts.support.errors import InputError
from noughts.worker.loader import SourceFile

_IMPORTS_BY_NAME = re.compile(rb"importlib|__import__|runpy|\bexec\(|sys\.path|addsitedir")
_distributions = cache(packages_distributions)


def with_imports(files: Iterable[Path]) -> list[Path]:
    """The files, and the Python files near them that they import, however indirectly."""
    found = dict.fromkeys(files)
    for script in [file for file in found if file.suffix in PYTHON]:
        # Through a link, Python finds neighbours beside the real file, and people expect both.
        folders = {script.parent.resolve(), script.resolve().parent, Path.cwd()}
        waiting = [script]
        while waiting:
            new = set(_imported_files(waiting.pop(), folders)) - found.keys()
            found |= dict.fromkeys(sorted(new))
            waiting += sorted(new)
    return list(found)


def libraries_of(files: Collection[Path]) -> dict[str, str]:
    names = {name.split(".")[0] for file in files if file.suffix in PYTHON for name in _names(file)}
    if any(file.suffix == ".onnx" for file in files):
        names.add("onnxruntime")
    names -= {"", "noughts", *sys.stdlib_module_names}
    found = {library for name in names for library in _distributions().get(name, [])}
    return {library: library_version(library) for library in sorted(found)}


def _imported_files(file: Path, folders: set[Path]) -> Iterator[Path]:
    beside = file.resolve().parent
    names = _names(file)
    if _IMPORTS_BY_NAME.search(file.read_bytes()):
        # No telling what it loads, so watch its folder and any folder that it mentions.
        texts = re.findall(r"""["']([\w./~ -]{1,200})["']""", file.read_text("latin-1"))
        mentioned = {folder / text for folder in {beside, *folders} for text in ["..", *texts]}
        yield from (path for path in mentioned if path.suffix == ".py" and path.is_file())
        yield from beside.glob("*.py")
        folders |= {path.resolve() for path in mentioned if path.is_dir()}
    folders |= {home for name in names for home in _home_of(name.partition(".")[0])}
    for name in names:
        parts = name.lstrip(".").split(".")
        dots = len(name) - len(name.lstrip("."))
        for folder in file.resolve().parents[dots - 1 : dots] if dots else {beside, *folders}:
            for depth in range(1, len(parts) + 1):
                stem = folder.joinpath(*parts[:depth])
                yield from filter(Path.is_file, [Path(f"{stem}.py"), stem / "__init__.py"])


def _home_of(module: str) -> list[Path]:
    """Where a user's own library lies, if it is on PYTHONPATH or installed for editing."""
    is_known = module in ("", "noughts", "__main__", *sys.stdlib_module_names)
    spec = None if is_known else find_spec(module)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    homes = [Path(place).parent for place in places if place]
    return [home for home in homes if home.name not in ("site-packages", "dist-packages")]


def _names(file: Path) -> list[str]:
    """The dotted names that a file imports. One that doesn't parse will say so when it is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(SourceFile(file).tree))
    except (InputError, MemoryError):
        return []
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            names += [package + alias.name for alias in node.names]
    return names
