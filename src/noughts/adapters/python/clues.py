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


def kaggles_choice(tree: ast.Module) -> str | None:
    """In a submission to Kaggle, the last thing that can be called, which is what Kaggle plays."""
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    signatures = [[one.arg for one in node.args.args] for node in functions]
    if not any(len(names) == 2 and role_of(names[1]) == "configuration" for names in signatures):
        return None
    defined = set(defined_in(tree))
    for node in reversed(tree.body):
        match node:
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                return name
            case ast.Assign([ast.Name(name)], value):
                if any(getattr(part, "id", None) in defined for part in ast.walk(value)):
                    return name
    return None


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


def assigned_in(statements: list[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def mentions_while_loading(tree: ast.Module) -> set[str]:
    """The words of its top level, and of the functions and constructors that this may call."""
    defined: dict[str, list[ast.stmt]] = {}
    run: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            defined[node.name] = [node]
        elif isinstance(node, ast.ClassDef):
            defined[node.name] = [
                m for m in node.body if getattr(m, "name", "__init__") == "__init__"
            ]
        elif not (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)):
            run.append(node)
    while called := mentions(ast.Module(run, [])) & defined.keys():
        run += [node for name in called for node in defined.pop(name)]
    return mentions(ast.Module(run, []))
