"""What the text of a Python file shows about its agent, without running it."""

import ast
import re


def defined_in(tree: ast.Module) -> list[str]:
    """The public functions, classes and methods of a file."""
    names = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        if isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{m.name}" for m in node.body if isinstance(m, ast.FunctionDef)]
    return [name for name in names if not name.rpartition(".")[2].startswith("_")]


def blanks_in(tree: ast.Module) -> list[str]:
    """The constants that a file compares things with or calls empty, as `--marks` writes them."""
    found: list[ast.expr] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and re.search(
            "(?i)empty|blank", ast.unparse(node.targets[0])
        ):
            found.append(node.value)
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In):
            found += [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("index", "count"):
            found += node.args
    return list({str(node.value): 0 for node in found if isinstance(node, ast.Constant)})


def mentions(tree: ast.Module) -> set[str]:
    """A file's names, attributes and short strings."""
    words = set()
    for node in ast.walk(tree):
        word = node.value if isinstance(node, ast.Constant) else None
        words.add(repr(word) if isinstance(word, str) else "")
        words.update(getattr(node, key, "") or "" for key in ("id", "attr", "name", "module"))
    return words
