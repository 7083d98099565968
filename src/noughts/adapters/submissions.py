"""From a course site's download, or a list of files, to each student's agent.

Whatever could be a student gets a `Submission`. If its agent can't be told, that says why.
A student's name comes from their own path and the one argument that gave it, and from nothing else.

A perfect opponent often lies beside the agent, and judging it would pass a beatable student. So a
file is set aside only for a reason, and whatever is still in doubt is left to the teacher.
"""

import ast
import glob
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from noughts.adapters.names import COMMAND, is_program, likely_members, split_member
from noughts.adapters.python.target import defined_in, is_for_kaggle, names_a_move, words_in
from noughts.support.errors import InputError
from noughts.support.wording import listed
from noughts.worker.loader import SourceFile, is_python

_CLUTTER = re.compile(
    r"\..*|__macosx|__pycache__|thumbs\.db|desktop\.ini|node_modules|site-packages", re.I
)
_MOST_NAMED = 5

# The first three are for a file's name without its suffix.
_AGENT = re.compile(r"(my_?)?(player|agent|bot|submission|solution)", re.I)
_NEVER = re.compile(
    r"test_.*|.*_test|tests?|conftest|setup|.*opponent.*|(example|starter|reference|baseline).*",
    re.I,
)
_TOOL = re.compile(r"(train|eval|plot|util|helper).*", re.I)
_DATA = re.compile(r".*\.(json|csv|tsv|pkl|pickle|joblib|npy|npz|onnx)(\.(gz|bz2|xz))?", re.I)
_ARCHIVE = re.compile(r".*\.(zip|rar|7z|tar|tgz|tar\.\w+)", re.I)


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
    if len(typed) == 1 and _is_pattern(typed[0]) and _matches(typed[0]) == typed:
        raise InputError(f"{typed[0]} names no file. Give the folder that holds the submissions.")
    given = [(spec, match) for spec in typed for match in _matches(spec)]
    _refuse_classes([Path(spec) for spec in typed if _is_path(spec)], len(given), function)
    return [
        _submission(_student(spec, one), one, function) if _is_path(one) else Submission(one, one)
        for spec, one in given
    ]


def namesakes(handed_in: list[Submission]) -> str | None:
    """Return a message for the teacher if different files have come to one student's name."""
    first: dict[str, Path] = {}
    for student, spec, _ in handed_in:
        path = _absolute(split_member(spec)[0])
        if first.setdefault(student, path) != path:
            return (
                f"{first[student]} and {path} are both named {student}. If they are one student's, "
                "leave one out. If not, give the students' own folders, or a pattern in quotes "
                "with * for the student, as in 'submissions/*/tictactoe.py'."
            )
    return None


def _student(typed: str, match: str) -> str:
    """Return the name of a submission that was given by itself, or matched the pattern `typed`."""
    path = split_member(match)[0]
    if _is_pattern(typed):
        parts = zip(split_member(typed)[0].parts, path.parts, strict=False)
        return next(part for pattern, part in parts if "*" in pattern)
    is_anyones = has_agents_name(path) and path.suffix and path.parent.name
    return _absolute(path.parent if is_anyones else path).name


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _is_pattern(spec: str) -> bool:
    path = split_member(spec)[0]
    return "*" in spec and not spec.startswith(COMMAND) and not os.path.lexists(path)


def _is_path(spec: str) -> bool:
    """Return whether a spec names a path, and no built-in player, checkpoint or program."""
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
    _refuse_classes(entries, len(entries), function)
    here = "" if folder.parts else "./"  # a student's file may be named like a built-in player
    return [_submission(entry.name, f"{here}{entry}", function) for entry in entries]


def _entries(folder: Path) -> list[Path]:
    try:
        found = [entry for entry in folder.iterdir() if not _CLUTTER.fullmatch(entry.name)]
    except OSError as error:
        raise InputError(f"can't read {folder}: {error.strerror}. Check its permissions.") from None
    return sorted(found, key=lambda entry: (entry.name.casefold(), entry.name))


def _wraps_a_class(folder: Path, function: str | None) -> bool:
    """Return whether a download's only entry is a folder that unzipping has added."""
    if len(_with_agents(folder, function)) > 1:
        return True
    if len(_parts(folder, function)) > 1:
        raise InputError(
            f"{folder} could be a class, or one student's work. If it is the class, grade {folder} "
            f"itself. If it is a student's, grade '{folder.parent}/*', with the quotes."
        )
    return False


def _refuse_classes(paths: list[Path], rows: int, function: str | None) -> None:
    """Refuse to give one row to a folder that would hide more students than there are rows."""
    for path in paths:
        inside = _with_agents(path, function)
        # Loose files are likelier than folders to be one student's, so it takes one more of them.
        if len(inside) + any(part.is_dir() for part in inside) > max(rows, 2):
            raise InputError(
                f"{path} could be a class, or one student's work: it holds {_named(inside, path)}. "
                f"If it is a class, move the other submissions into {inside[0].parent}, and grade "
                f"that. If it is a student's, grade '{path.parent}/*', with the quotes."
            )


def _parts(folder: Path, function: str | None) -> list[Path]:
    """Return the folders and loose agents that would be students if this folder were a class."""
    entries = _entries(folder) if folder.is_dir() else []
    if len(entries) == 1:
        return _parts(entries[0], function)
    folders = [entry for entry in entries if entry.is_dir() and not _is_skipped(entry)]
    return folders + possible_agents([entry for entry in entries if not entry.is_dir()], function)


def _with_agents(folder: Path, function: str | None) -> list[Path]:
    """Return those `_parts` that hold an agent, unless they all serve one agent at the top."""
    try:
        parts = _parts(folder, function)
        whole = possible_agents(list(_files(folder)), function) if len(parts) > 1 else []
        if len(whole) == 1 and whole[0] in parts:
            return whole
        return [p for p in parts if not p.is_dir() or possible_agents(list(_files(p)), function)]
    except (InputError, OSError):  # the folder's own row says what can't be read
        return []


def _submission(student: str, spec: str, function: str | None) -> Submission:
    """A problem names files only after "The files are", which a student's feedback leaves out."""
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
            f"{student} holds several files that could be the agent. Name the agent's file "
            f"player.py, or remove the others. The files are {_named(agents, path)}. "
            "If they are different students', give each a place of their own in the class.",
        )
    if not agents:
        held = f" The files are only {_named(files, path)}." if files else ""
        kinds = "An agent is a Python file, a notebook, a table or a network."
        return Submission(student, spec, f"{student} holds no agent. {kinds}{held}")
    spec = spec if files is None else str(agents[0])
    if _ARCHIVE.fullmatch(agents[0].name):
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
    return f"{path}:{members[0]}" if members[0] else spec


def has_agents_name(file: Path) -> bool:
    return bool(_AGENT.fullmatch(file.stem))


def possible_agents(files: list[Path], function: str | None) -> list[Path]:
    """Return the files that could be a student's agent. If there is just one, it is the agent."""
    trees = {file: _tree(file) for file in files if is_python(file)}
    rivals = [file for file in files if _could_play(file, trees)]
    if len(rivals) > 1:  # a student's only file is their agent, whatever it is called
        rivals = [file for file in rivals if not _NEVER.fullmatch(file.stem)]
    named = [file for file in rivals if has_agents_name(file)]
    if function:
        may_define = [f for f, tree in trees.items() if not tree or function in defined_in(tree)]
        rivals = [file for file in rivals if file in (*may_define, *named)] or rivals
    if len(named) == 1:  # then only what lies in another folder could be someone's agent too
        elsewhere = [file for file in rivals if file.parent not in named[0].parents]
        rivals = [*named, *(file for file in elsewhere if not _DATA.fullmatch(file.name))]
    rivals = [file for file in rivals if not _TOOL.fullmatch(file.stem)] or rivals
    return [file for file in rivals if not _serves_another(file, rivals, trees)] or rivals


def _tree(file: Path) -> ast.Module | None:
    try:
        return SourceFile(file).tree
    except (InputError, MemoryError, RecursionError):
        return None


def _could_play(file: Path, trees: dict[Path, ast.Module | None]) -> bool:
    if file not in trees:
        return bool(_DATA.fullmatch(file.name) or _ARCHIVE.fullmatch(file.name)) or is_program(file)
    tree = trees[file]
    return tree is None or bool(defined_in(tree)) or len(trees) == 1 or has_agents_name(file)


def _chooses(tree: ast.Module | None) -> bool:
    return tree is not None and (is_for_kaggle(tree) or any(map(names_a_move, defined_in(tree))))


def _serves_another(file: Path, rivals: list[Path], trees: dict[Path, ast.Module | None]) -> bool:
    """Return whether a file is only read by an agent, or is a script that takes no board."""
    agents = {other: tree for other in rivals if other != file and (tree := trees.get(other))}
    agents = {other: tree for other, tree in agents.items() if _chooses(tree)}
    if file not in trees:
        return any(file.name in word for tree in agents.values() for word in words_in(tree))
    if (own := trees[file]) is None or _chooses(own) or has_agents_name(file):
        return False
    is_imported = any(file.stem in words_in(tree) for tree in agents.values())
    functions = (node for node in ast.walk(own) if isinstance(node, ast.FunctionDef))
    return is_imported or not any(function.args.args for function in functions)
