"""A checksum beside each file of the cache, which says that its job finished and it is whole."""

from pathlib import Path

from noughts.support.digests import file_digest
from noughts.support.files import write_text


def add_checksum(path: Path) -> None:
    write_text(checksum_file(path), _line(path))


def claim(path: Path) -> None:
    """An empty checksum says that a file is ours, and unfinished."""
    write_text(checksum_file(path), "")


def is_finished(path: Path) -> bool:
    return checksum_file(path).is_file() and checksum_file(path).stat().st_size > 0


def is_intact(path: Path) -> bool:
    beside = checksum_file(path)
    return beside.is_file() and beside.read_bytes() == _line(path).encode()


def checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _line(path: Path) -> str:
    """As `sha256sum` prints it. With the path in it, it vouches for no copy."""
    return f"{file_digest(path)}  {path.as_posix()}\n"
