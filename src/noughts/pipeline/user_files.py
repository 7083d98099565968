"""The libraries that a user's files import."""

import ast
import sys
import warnings
from collections.abc import Collection
from functools import cache
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from noughts.adapters.python.clues import mentions
from noughts.pipeline.keys import library_version
from noughts.support.errors import InputError
from noughts.worker.loader import SourceFile, is_python

# Compiled code can open a file unseen. These libraries leave that to Python, but for a few calls.
_READ_IN_PYTHON = set(
    "cloudpickle jax matplotlib numba numpy open_spiel pandas psutil pydantic pygame pyspiel scipy "
    "sklearn torch yaml".split()
)
_READ_UNSEEN = {"dbm", "keras", "multiprocessing", "shelve", "transformers"}
_CALLS_THAT_READ_UNSEEN = {
    *("read_feather", "read_hdf", "read_orc", "read_parquet", "from_file"),
    *("Parallel", "ProcessPoolExecutor"),
    *("getctime", "getmtime", "st_ctime", "st_ctime_ns", "st_mtime", "st_mtime_ns"),
}
_distributions = cache(packages_distributions)


def libraries_of(files: Collection[Path]) -> dict[str, str]:
    names = _imported(files) - {"noughts", *sys.stdlib_module_names}
    if any(file.suffix == ".onnx" for file in files):
        names.add("onnxruntime")
    found = {library for name in names for library in _distributions().get(name, [])}
    return {library: library_version(library) for library in sorted(found)}


def unseen_readers(files: Collection[Path]) -> list[str]:
    """The libraries and calls in these files that may read others without a trace."""
    names = _imported(files)
    others = names - {"noughts", *sys.stdlib_module_names, *_READ_IN_PYTHON}
    calls = {word for tree in _trees(files) for word in mentions(tree) & _CALLS_THAT_READ_UNSEEN}
    return sorted({*filter(_is_compiled, others), *(names & _READ_UNSEEN), *calls})


@cache
def _is_compiled(name: str) -> bool:
    parts = (distribution(library).files or [] for library in _distributions().get(name, []))
    return any(file.suffix == ".so" for files in parts for file in files)


def _imported(files: Collection[Path]) -> set[str]:
    names = []
    for node in (node for tree in _trees(files) for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _trees(files: Collection[Path]) -> list[ast.Module]:
    trees = []
    for file in filter(is_python, files):
        try:
            with warnings.catch_warnings(action="ignore"):
                trees.append(SourceFile(file).tree)
        except (InputError, MemoryError):  # it will say so when it is run
            continue
    return trees
