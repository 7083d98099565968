"""Fingerprints of what is installed: Python, and libraries by the contents of their files."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from noughts.pipeline.keys import remembered_digest
from noughts.support.digests import digest, file_digest
from noughts.worker.failures import is_library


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
