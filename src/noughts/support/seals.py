"""Writing to a path that a user names. We replace only what we wrote, and nobody has edited since.

Such a file has no record beside it, so it carries its own checksum, in a comment or the like.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noughts.support.errors import InputError
from noughts.support.files import replacing

_MARK = "noughts-sha256:"
SEAL = _MARK + "0" * 64  # to put in the content. Writing fills it in.
_SEALS = re.compile(rb"noughts-sha256:[0-9a-f]{64}")


def check_writable(path: Path) -> None:
    """Refuse, before any work, a path that can't be written or that holds someone's file."""
    with _writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. Name one.")
        if os.path.lexists(path) and not _is_ours(path):
            raise InputError(
                f"won't write over {path}, which noughts didn't write or which has been edited "
                "since. Move it away, or give another name."
            )
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"can't write {path}: it is read-only. Choose another path.")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def write_sealed(path: Path, content: bytes) -> None:
    check_writable(path)
    with _writing(path), replacing(path) as temporary:
        temporary.write_bytes(_sealed(content))


def _is_ours(path: Path) -> bool:
    """An empty file, such as `mktemp` makes, has nothing to lose."""
    if path.is_symlink():
        return False
    content = path.read_bytes()
    return not content or (_MARK.encode() in content and _sealed(content) == content)


def _sealed(content: bytes) -> bytes:
    """With the checksum of all the rest in its last seal."""
    seals = list(_SEALS.finditer(content))
    if not seals:
        return b""
    before, after = content[: seals[-1].start()], content[seals[-1].end() :]
    return before + (_MARK + hashlib.sha256(before + after).hexdigest()).encode() + after


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"can't write {str(path)[:200]}: {error.strerror}. Choose another path."
        ) from None
