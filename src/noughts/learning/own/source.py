"""Loading a user's class, and telling them where it failed. This runs their code."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from noughts.support.digests import digest
from noughts.support.errors import InputError, unknown


def load_class(path: Path, name: str) -> type:
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it
    # Compiled afresh, since Python's cache can miss an edit made within the same second.
    module = ModuleType(f"{path.stem}_{digest(path)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look there
    with their_code(path, f"importing {path.name}"):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    learners = [key for key, value in classes.items() if hasattr(value, "train")]
    if name in classes:
        return classes[name]
    if not learners:
        raise InputError(f"{path.name} has no class with a `train`. Start from examples/sarsa.py.")
    if not name:
        raise InputError(f"name the class too, as in {path.name}:{learners[0]}.")
    raise InputError(f"{path.name}: {unknown('class', name, learners)}")


def _is_theirs(file: Path, source: Path) -> bool:
    """Whether a file is the user's `source`, or lies with it and is no library installed there."""
    libraries = (Path(__file__).parents[2], Path(sys.prefix), Path(sys.base_prefix))
    is_beside = file.is_relative_to(source.parent) and not any(
        at in file.parents for at in libraries
    )
    return is_beside or file.resolve() == source


@contextmanager
def their_code(source: Path, doing: str) -> Iterator[None]:
    """Turn an exception into one line that shows the user's own line, and none of our stack."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [(frame.filename, frame.lineno, frame.line) for frame in frames]
        problem = str(error)
        if isinstance(error, SyntaxError) and error.filename:
            lines.append((error.filename, error.lineno, error.text))
            problem = error.msg
        raised = f"{doing} raised {type(error).__name__}{': ' * bool(problem)}{problem}"
        for file, number, text in reversed(lines):
            if _is_theirs(Path(file), source):
                shown = f" `{text.strip()}`:" if text else ""
                raised = f"{Path(file).name}, line {number}:{shown} {raised}"
                break
        raise InputError(" ".join(raised.split())) from None
