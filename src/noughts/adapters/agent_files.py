"""Which of a student's files is the agent.

A perfect opponent often lies beside it, and judging that would pass a beatable student. So a file
is set aside only for a reason, and whatever is still in doubt is left to the teacher.
"""

import ast
import re
from pathlib import Path

from noughts.adapters.names import is_program
from noughts.adapters.python.clues import defined_in, is_for_kaggle, mentions
from noughts.adapters.python.signatures import names_a_move
from noughts.support.errors import InputError
from noughts.worker.loader import SourceFile, is_python

# The first three are for a file's name without its suffix.
_AGENT = re.compile(r"(my_?)?(player|agent|bot|submission|solution)", re.I)
_NEVER = re.compile(
    r"test_.*|.*_test|tests?|conftest|setup|.*opponent.*|(example|starter|reference|baseline).*",
    re.I,
)
_TOOL = re.compile(r"(train|eval|plot|util|helper).*", re.I)
_DATA = re.compile(r".*\.(json|csv|tsv|pkl|pickle|joblib|npy|npz|onnx)(\.(gz|bz2|xz))?", re.I)
_ARCHIVE = re.compile(r".*\.(zip|rar|7z|tar|tgz|tar\.\w+)", re.I)


def is_archive(file: Path) -> bool:
    return bool(_ARCHIVE.fullmatch(file.name))


def has_agents_name(file: Path) -> bool:
    return bool(_AGENT.fullmatch(file.stem))


def possible_agents(files: list[Path], function: str | None) -> list[Path]:
    """If just one comes back, that is the agent."""
    trees = {file: _tree(file) for file in files if is_python(file)}
    rivals = [file for file in files if _could_play(file, trees)]
    rivals = [file for file in rivals if not _NEVER.fullmatch(file.stem)] or _alone(rivals)
    named = [file for file in rivals if has_agents_name(file)]
    if function:
        defining = [file for file in rivals if _defines(trees.get(file), function)]
        unreadable = [file for file in rivals if file in trees and not trees[file]]
        rivals = [file for file in rivals if file in (*defining, *unreadable, *named)] or rivals
    if len(named) == 1:  # then only what lies in another folder could be someone's agent too
        elsewhere = [file for file in rivals if file.parent not in named[0].parents]
        rivals = [*named, *(file for file in elsewhere if not _DATA.fullmatch(file.name))]
    rivals = [file for file in rivals if not _TOOL.fullmatch(file.stem)] or rivals
    return [file for file in rivals if not _serves_another(file, rivals, trees)] or rivals


def _alone(files: list[Path]) -> list[Path]:
    """A student's only file is their agent, whatever it is called."""
    return files if len(files) == 1 else []


def _tree(file: Path) -> ast.Module | None:
    try:
        return SourceFile(file).tree
    except (InputError, MemoryError, RecursionError):
        return None


def _could_play(file: Path, trees: dict[Path, ast.Module | None]) -> bool:
    if file not in trees:
        return bool(_DATA.fullmatch(file.name)) or is_program(file) or is_archive(file)
    tree = trees[file]
    return tree is None or bool(defined_in(tree)) or len(trees) == 1 or has_agents_name(file)


def _defines(tree: ast.Module | None, function: str) -> bool:
    return tree is not None and function in defined_in(tree)


def _chooses(tree: ast.Module | None) -> bool:
    return tree is not None and (is_for_kaggle(tree) or any(map(names_a_move, defined_in(tree))))


def _serves_another(file: Path, rivals: list[Path], trees: dict[Path, ast.Module | None]) -> bool:
    """A helper or a table that an agent reads, or a script in which nothing takes a board."""
    agents = {other: tree for other in rivals if other != file and (tree := trees.get(other))}
    agents = {other: tree for other, tree in agents.items() if _chooses(tree)}
    if file not in trees:
        return any(file.name in word for tree in agents.values() for word in mentions(tree))
    if (own := trees[file]) is None or _chooses(own) or has_agents_name(file):
        return False
    is_imported = any(file.stem in mentions(tree) for tree in agents.values())
    takes_a_board = any(
        node.args.args for node in ast.walk(own) if isinstance(node, ast.FunctionDef)
    )
    return is_imported or not takes_a_board
