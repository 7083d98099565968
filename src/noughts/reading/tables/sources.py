"""A table file as Python data: JSON, delimited text, or numpy arrays. Never a pickle."""

import json
import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from noughts.support.errors import InputError
from noughts.support.files import read_text

LIMIT_MB = 256
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".p", ".joblib", ".pt", ".pth")
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"(dp0\n")
_NPY, _ZIP = b"\x93NUMPY", b"PK"


def load(path: Path) -> Any:
    """What the file holds. Delimited text is returned as it is."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}. Check the path.") from None
    if start.startswith(_PICKLE_STARTS) or path.suffix.lower() in _PICKLE_SUFFIXES:
        raise _pickle(path, "pickle.load(open(FILE, 'rb'))")
    if start.startswith((_NPY, _ZIP)):
        return _arrays(path, zipped=start.startswith(_ZIP))
    text = read_text(path, LIMIT_MB)
    if not text.strip():
        raise InputError(f"{path} is empty. Save the table again.")
    if "\0" in text:
        raise InputError(f"{path} is not a table, or is damaged. Give JSON, CSV, .npy or .npz.")
    suffix = path.suffix.lower()
    looks_like_json = text.lstrip()[0] in "[{" and suffix not in (".csv", ".tsv")
    return _json(path, text) if looks_like_json or suffix == ".json" else text


def _pickle(path: Path, loading: str) -> InputError:
    return InputError(
        f"{path} holds a pickle, which can run code and so is never loaded. If you trust it, "
        f"convert it in Python: table = {loading}; text = lambda d: {{str(k): text(v) for k, v "
        "in d.items()} if isinstance(d, dict) else d; json.dump(text(table), open('table.json', "
        "'w'), default=lambda v: v.tolist())"
    )


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} unpacks to over the limit of {LIMIT_MB} MB. Is it the right file?")


def _json(path: Path, text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        for key, value in pairs if len(found) < len(pairs) else ():
            if found[key] is not value and found[key] != value:
                raise InputError(f"{path} has {key[:60]!r} twice, with different values. Keep one.")
        return found

    try:
        return json.loads(text, object_pairs_hook=unique)
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{path} is nested too deeply for a table. Check the file.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is truncated or is not valid JSON ({error}). Save it again with json.dump."
        ) from None


def _arrays(path: Path, zipped: bool) -> Any:
    try:
        if not zipped:
            with path.open("rb") as file:
                return _array(path, file)
        with zipfile.ZipFile(path) as archive:
            return _members(path, archive)
    except InputError:
        raise
    except Exception:  # zipfile, zlib and numpy have many ways to say "damaged"
        raise InputError(f"{path} is truncated or damaged. Save or copy it again.") from None


def _members(path: Path, archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > LIMIT_MB << 20:
        raise _too_large(path)
    arrays = {}
    for name in archive.namelist():
        if not name.endswith(".npy"):
            raise InputError(f"{path} is an archive, but not an .npz. Save it as CSV or JSON.")
        with archive.open(name) as file:
            arrays[name.removesuffix(".npy")] = _array(path, file)
    return arrays


def _array(path: Path, file: IO[bytes]) -> Any:
    """The header comes first, since a small file may claim any size."""
    npy = np.lib.format
    old = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise _pickle(path, "numpy.load(FILE, allow_pickle=True).item()")
    if math.prod(shape) * max(dtype.itemsize, 8) > LIMIT_MB << 20:
        raise _too_large(path)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
