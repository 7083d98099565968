"""What the text of a Python file shows about its agent, without running it."""

import ast
import re

from noughts.adapters.python.signatures import role_of

_EMPTY = re.compile("empty|blank", re.I)
_TESTS = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In)


def defined_in(tree: ast.Module) -> list[str]:
    """The public functions, classes and methods of a file."""
    names = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        if isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{m.name}" for m in node.body if isinstance(m, ast.FunctionDef)]
    return [name for name in names if not name.rpartition(".")[2].startswith("_")]


def is_for_kaggle(tree: ast.Module) -> bool:
    """Return whether a function of the file takes an observation and a configuration."""
    functions = [node.args.args for node in tree.body if isinstance(node, ast.FunctionDef)]
    return any(len(args) == 2 and role_of(args[1].arg) == "configuration" for args in functions)


def blanks_in(tree: ast.Module) -> list[str]:
    """The constants that a file compares cells with or calls empty, as `--marks` writes them."""
    found: list[ast.expr] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            found += [node.value] if _EMPTY.search(ast.unparse(node.targets[0])) else []
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], _TESTS):
            # All kinds of things are compared with 0 and None, so those count only beside a cell.
            has_cell = isinstance(node.left, ast.Subscript)
            sides = (node.left, *node.comparators)
            found += [s for s in sides if has_cell or isinstance(getattr(s, "value", 0), str)]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("index", "count"):
            found += node.args
    return sorted({str(node.value) for node in found if isinstance(node, ast.Constant)})


def mentions(tree: ast.Module) -> set[str]:
    """A file's names, attributes and short strings."""
    words = set()
    for node in ast.walk(tree):
        word = node.value if isinstance(node, ast.Constant) else None
        words.add(repr(word) if isinstance(word, str) else "")
        words.update(getattr(node, key, "") or "" for key in ("id", "attr", "name", "module"))
    return words
