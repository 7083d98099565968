"""Importing someone's Python file, which may start its game as it loads. For a child process."""

import __future__

import ast
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from noughts.adapters.python.clues import defined_in
from noughts.support.errors import InputError, unknown
from noughts.worker.failures import AskedForInput, failure

_WINDOW_LOOP = re.compile(r"\.mainloop\(|\.event\.get\(")
_DEFINITIONS = (
    ast.FunctionDef,
    ast.ClassDef,
    ast.Import,
    ast.ImportFrom,
    ast.Assign,
    ast.AnnAssign,
)
_LIBRARIES = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[1]}/")  # Python's and ours


class Script:
    """A file that can be run again and again, each time with fresh copies of its neighbours."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, path.resolve()
        self.stopped_at: int | None = None  # the line on which its game began
        try:
            self.tree = ast.parse(path.read_bytes(), str(self.file))
            self._statements = list(self._each_statement())
        except OSError as error:
            raise InputError(f"can't read {path}: {error.strerror}. Check the path.") from None
        except (SyntaxError, ValueError, RecursionError) as error:
            raise InputError(f"importing {path} {failure(error)}. Correct that.") from None
        self._root = self.file.parent
        while (self._root / "__init__.py").is_file() and self._root != self._root.parent:
            self._root = self._root.parent
        sys.path[:0] = [str(self.file.parent), str(self._root)]
        sys.argv = [str(path)]
        self._modules = set(sys.modules)

    def member(self, name: str) -> tuple[Any, Any]:
        """Run the file. Returns what a dotted name stands for, and what holds that."""
        module = self._run()
        *outer, last = name.split(".")
        try:
            holder = reduce(getattr, outer, module)
            return getattr(holder, last), holder
        except AttributeError:
            problem = unknown("function", name, defined_in(self.tree) or ["none is defined"])
            raise InputError(f"{self.path}: {problem}") from None

    def _each_statement(self) -> Iterator[tuple[ast.stmt, CodeType | None]]:
        """A statement at a time, so that those after a game loop can still run."""
        flags = 0
        for statement in self.tree.body:
            alone = ast.Module([statement], [])
            code = compile(alone, str(self.file), "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            is_loop = isinstance(statement, ast.While | ast.Expr)
            yield statement, None if is_loop and _WINDOW_LOOP.search(ast.unparse(alone)) else code

    def _run(self) -> ModuleType:
        module, self.stopped_at = self._new_module(), None
        for statement, code in self._statements:
            if self.stopped_at is None and code:
                self._execute(statement, code, module)
            elif self.stopped_at is None:
                self.stopped_at = statement.lineno
            elif code and isinstance(statement, _DEFINITIONS):
                with suppress(Exception, AskedForInput):  # it may need what the game would set
                    exec(code, vars(module))
        return module

    def _execute(self, statement: ast.stmt, code: CodeType, module: ModuleType) -> None:
        try:
            exec(code, vars(module))
        except BaseException as error:
            starts_game = isinstance(error, AskedForInput) or type(error).__name__ == "TclError"
            if starts_game and not isinstance(statement, ast.Import | ast.ImportFrom):
                self.stopped_at = statement.lineno
            elif isinstance(error, FileNotFoundError) and Path.cwd() != self.file.parent:
                os.chdir(self.file.parent)  # its author ran it from there
                self._execute(statement, code, module)
            else:
                advice = "Correct that"
                if starts_game or isinstance(error, SystemExit):
                    advice = 'Put its script under `if __name__ == "__main__":`'
                elif isinstance(error, ModuleNotFoundError):
                    advice = "Install that beside noughts, or add its folder to PYTHONPATH"
                raise InputError(f"importing {self.path} {failure(error)}. {advice}.") from None

    def _new_module(self) -> ModuleType:
        for name in sys.modules.keys() - self._modules:
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
            if file.startswith(str(self._root)) and not _is_library(file):
                del sys.modules[name]
            else:
                self._modules.add(name)
        package = self.file.parent.relative_to(self._root).parts
        name = ".".join([*package, self.file.stem])
        taken = name in self._modules or name in sys.stdlib_module_names
        module = ModuleType(f"noughts_agent_{name}" if taken else name)
        module.__file__, module.__package__ = str(self.file), ".".join(package)
        # Its neighbours may import it, and its pickles name its classes as those of __main__.
        sys.modules[module.__name__] = sys.modules["__main__"] = module
        return module


def _is_library(path: str) -> bool:
    return "site-packages" in path or f"{path}/".startswith(_LIBRARIES)


class _SourceLoader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self.get_data(self.path), self.path)


@cache
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def ignore_bytecode() -> None:
    """Python takes a file's bytecode for fresh if an edit kept its size and its second."""
    finder = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_SourceLoader, machinery.SOURCE_SUFFIXES),
    )

    def outside_libraries(path: str) -> Any:
        if _is_library(path):
            raise ImportError
        return finder(path)

    sys.path_hooks.insert(0, outside_libraries)
    sys.path_importer_cache.clear()
