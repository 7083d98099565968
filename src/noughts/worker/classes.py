"""Loading a user's class, and telling them where it failed. This runs their code."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from noughts.support.digests import digest
from noughts.support.errors import InputError, unknown
from noughts.worker.failures import line_at_fault, what_happened
from noughts.worker.loader import Imports


class Loaded(NamedTuple):
    kind: type
    imports: AbstractContextManager[None] = nullcontext()  # to enter around each call


def load_class(path: Path, name: str) -> Loaded:
    path = path.resolve()
    imports = Imports(path)
    with their_code(f"importing {path.name}"), imports:
        module = imports.run(f"{path.stem}_{digest(path)}")
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    learners = [key for key, value in classes.items() if hasattr(value, "train")]
    if name in classes:
        return Loaded(classes[name], imports)
    if not learners:
        raise InputError(f"{path.name} has no class with a `train`. Start from examples/sarsa.py.")
    if not name:
        raise InputError(f"name the class too, as in {path.name}:{learners[0]}.")
    raise InputError(f"{path.name}: {unknown('class', name, learners)}")


@contextmanager
def their_code(doing: str, advice: str = "") -> Iterator[None]:
    """Turn an exception into one line that shows the user's own line, and none of our stack."""
    try:
        yield
    except (Exception, SystemExit) as error:
        message = with_line(error, f"{doing} {what_happened(error)}")
        raise InputError(f"{message}. {advice}" if advice else message) from None


def with_line(error: BaseException, message: str) -> str:
    """Return the message, led by the user's line on which the error arose, if there is one."""
    if not (frame := line_at_fault(error)):
        return message
    shown = f" `{frame.line}`:" if frame.line else ""
    return f"{Path(frame.filename).name}, line {frame.lineno}:{shown} {message}"
