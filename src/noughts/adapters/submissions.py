"""From a course site's download, or a list of files, to each student's agent.

Whatever could be a student gets a `Submission`. If its agent can't be told, that says why.
"""

import glob
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from noughts.adapters.agent_files import is_archive, possible_agents
from noughts.adapters.names import COMMAND, likely_members, split_member
from noughts.support.errors import InputError
from noughts.support.wording import listed
from noughts.worker.loader import is_python

_CLUTTER = re.compile(
    r"\..*|__macosx|__pycache__|thumbs\.db|desktop\.ini|node_modules|site-packages", re.I
)
_MOST_NAMED = 5


class Submission(NamedTuple):
    student: str
    spec: str  # the agent, as `noughts verify` takes it but for the name of a function
    problem: str | None = None


def submissions(
    typed: list[str], function: str | None = None, outputs: Collection[Path] = ()
) -> list[Submission]:
    """One folder alone is a class. `outputs` are what grading writes, and so no submissions."""
    if len(typed) == 1 and (folder := split_member(typed[0])[0]).is_dir():
        return _class_in(folder, function, outputs)
    specs = [match for spec in typed for match in _matches(spec)]
    if specs == typed[:1] and _is_pattern(specs[0]):
        raise InputError(f"{specs[0]} names no file. Give the folder that holds the submissions.")
    paths = {spec: split_member(spec)[0] for spec in specs if _is_path(spec)}
    # A pattern names the shared folder, however few students it has matched so far.
    above = [Path(spec.partition("*")[0] + "_").parent for spec in typed if _is_pattern(spec)]
    folders = [_absolute(folder) for folder in (*above, *(p.parent for p in paths.values()))]
    shared = os.path.commonpath(folders) if folders else ""
    return [
        _submission(_absolute(paths[spec]).relative_to(shared).parts[0], spec, function)
        if spec in paths
        else Submission(spec, spec)
        for spec in specs
    ]


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _is_pattern(spec: str) -> bool:
    path = split_member(spec)[0]
    return "*" in spec and not spec.startswith(COMMAND) and not os.path.lexists(path)


def _is_path(spec: str) -> bool:
    """As against a built-in player, a checkpoint of the cache or a program."""
    path = split_member(spec)[0]
    is_named_so = "/" in spec or bool(path.suffix)
    return not spec.startswith(COMMAND) and (is_named_so or os.path.lexists(path))


def _matches(spec: str) -> list[str]:
    """A pattern that the shell left alone stands for its files, in order of name."""
    path, member = split_member(spec)
    files = sorted(glob.glob(str(path))) if _is_pattern(spec) else []  # noqa: PTH207
    return [f"{file}:{member}" if member else file for file in files] or [spec]


def _class_in(folder: Path, function: str | None, outputs: Collection[Path]) -> list[Submission]:
    ours = {path.resolve() for path in outputs}
    entries = [entry for entry in _entries(folder) if entry.resolve() not in ours]
    if not entries:
        raise InputError(f"{folder} is empty. Give the folder that holds the submissions.")
    if len(entries) == 1 and _wraps_a_class(entries[0], function):
        return _class_in(entries[0], function, outputs)
    return [_submission(entry.name, _spec(entry), function) for entry in entries]


def _spec(path: Path) -> str:
    """A student's file may be named like a built-in player."""
    return str(path) if len(path.parts) > 1 else f"./{path}"


def _entries(folder: Path) -> list[Path]:
    try:
        found = [entry for entry in folder.iterdir() if not _CLUTTER.fullmatch(entry.name)]
    except OSError as error:
        raise InputError(f"can't read {folder}: {error.strerror}. Check its permissions.") from None
    return sorted(found, key=lambda entry: (entry.name.casefold(), entry.name))


def _wraps_a_class(folder: Path, function: str | None) -> bool:
    """Unzipping often adds a folder. In doubt it is a class, since then nobody can be hidden."""
    entries = _entries(folder) if folder.is_dir() else []
    if len(entries) == 1:
        return _wraps_a_class(entries[0], function)
    folders = [entry for entry in entries if entry.is_dir() and not _is_skipped(entry)]
    loose = possible_agents([entry for entry in entries if not entry.is_dir()], function)
    return len(folders) + len(loose) > 1


def _submission(student: str, spec: str, function: str | None) -> Submission:
    path = Path(spec)
    try:
        files = list(_files(path)) if os.path.isdir(path) else None  # noqa: PTH112 (never raises)
    except InputError as error:
        return Submission(student, spec, str(error))
    agents = [path] if files is None else possible_agents(files, function)
    if len(agents) > 1:
        return Submission(
            student,
            spec,
            f"{student} holds several files that could be the agent: {_named(agents, path)}. "
            "Name the agent's file player.py, or remove the others.",
        )
    if not agents:
        held = f"only {_named(files, path)}" if files else "nothing"
        kinds = "An agent is a Python file, a notebook, a table or a network."
        return Submission(student, spec, f"{student} holds {held}. {kinds}")
    spec = spec if files is None else str(agents[0])
    if is_archive(agents[0]):
        return Submission(student, spec, f"{spec} is an archive. Unpack it into a folder.")
    return Submission(student, spec)


def _named(files: list[Path], folder: Path) -> str:
    names = [str(file.relative_to(folder)) for file in files[:_MOST_NAMED]]
    return listed([*names, f"{len(files) - len(names)} more"] if files[_MOST_NAMED:] else names)


def _files(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if not entry.is_dir():
            yield entry
        elif not entry.is_symlink() and not _is_skipped(entry):
            yield from _files(entry)


def _is_skipped(folder: Path) -> bool:
    return folder.name.lower() in ("test", "tests") or (folder / "pyvenv.cfg").exists()


def with_function(spec: str, function: str | None) -> str:
    """A Python file without a function gets the one given, or else its only likely one."""
    path, member = split_member(spec)
    if member or not is_python(path) or spec.startswith(COMMAND):
        return spec
    members = [function] if function else likely_members(path) or ["move"]
    if len(members) > 1:
        choices = " or ".join(members[:_MOST_NAMED])
        raise InputError(f"{path} could play by {choices}. Add --function NAME.")
    return f"{path}:{members[0]}"
