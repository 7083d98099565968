"""What a user types for someone's agent: which of it is code, and which files it names."""

import ast
import os
import re
import shlex
import shutil
from pathlib import Path

from noughts.adapters.options import Reading
from noughts.adapters.python.clues import defined_in
from noughts.adapters.python.signatures import likeliest
from noughts.adapters.python.sources import Source
from noughts.support.errors import InputError
from noughts.support.files import read_text, typed_path

COMMAND = "cmd:"
_INTERPRETERS = {
    **{".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node", ".rb": "ruby", ".pl": "perl"},
    **{".php": "php", ".lua": "lua", ".sh": "sh", ".r": "Rscript", ".jl": "julia", ".go": "go run"},
    **{".java": "java", ".jar": "java -jar", ".c": "", ".cpp": "", ".rs": "", ".cs": ""},
}
_SUFFIXES = "|".join(map(re.escape, [".py", *_INTERPRETERS]))
_MEMBER = re.compile(rf"(.+(?:{_SUFFIXES})):([^:/\\]*)", re.S)


def split_member(name: str) -> tuple[Path, str]:
    """The file of `file.py:function` and its function, or of any other name and nothing."""
    found = _MEMBER.fullmatch(name)
    file, member = found.groups() if found else (name, "")
    return typed_path(file), member


def command_words(name: str) -> list[str]:
    try:
        words = shlex.split(name.removeprefix(COMMAND))
    except ValueError as error:
        raise InputError(f"can't read {name!r}: {error}. Quote words as a shell does.") from None
    if not words:
        raise InputError(f"{COMMAND} needs a program, as in '{COMMAND}node bot.js'.")
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111


def command_files(name: str) -> list[Path]:
    """Those of a command's arguments that are files, and last the program itself."""
    program, *arguments = command_words(name)
    paths = [word.rpartition("=")[2] if word.startswith("-") else word for word in arguments]
    files = [Path(path) for path in paths if os.path.isfile(path)]  # noqa: PTH113 (never raises)
    return [*files, Path(shutil.which(program) or program)]


def code_source(name: str, reading: Reading) -> Source | None:
    """What to run for this agent, or None if it is data."""
    if name.startswith(COMMAND):
        if reading.reader:
            raise InputError(f"--reader doesn't apply to {name}. Leave it out.")
        return Source(name, command=tuple(command_words(name)))
    path, member = split_member(name)
    if reading.reader:
        file, function = split_member(reading.reader)
        if not function:
            raise InputError(f"--reader: write file.py:function, not {reading.reader!r}.")
        if not path.is_file():
            raise InputError(f"there is no file {path}. Check the path.")
        return Source(name, str(file), function, data=str(path))
    if path.suffix.lower() in _INTERPRETERS:
        raise InputError(_as_program(path))
    if member or path.suffix.lower() == ".onnx":
        return Source(name, str(path), member)
    if path.suffix == ".py" and path.is_file():
        example = (likely_members(path) or ["move"])[0]
        raise InputError(f"{path} is a Python file. Name its function, as in {path}:{example}.")
    return None


def likely_members(path: Path) -> list[str]:
    """What in a Python file sounds most like its agent."""
    try:
        return likeliest(defined_in(ast.parse(read_text(path, 16))))
    except (SyntaxError, ValueError, RecursionError):  # running it will say what is wrong
        return []


def _as_program(path: Path) -> str:
    interpreter = _INTERPRETERS[path.suffix.lower()]
    command = f"{interpreter} {shlex.quote(str(path))}" if interpreter else f"./{path.stem}"
    advice = (
        f"{path} is a program, so {'name' if interpreter else 'compile it and name'} it as "
        f'"{COMMAND}{command}". It must read one board a line, such as XO..X...., and write a '
        "line for each with its square, counted from 1."
    )
    if interpreter != "node":
        return advice
    return (
        f"{advice} Add lines like these to its end:\n\n"
        'require("readline").createInterface({ input: process.stdin })\n'
        '  .on("line", (board) => console.log(move(board) + 1));'
    )
