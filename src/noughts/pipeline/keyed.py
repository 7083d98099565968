"""A function with its settings filled in, and the folder of the cache that is named after them."""

import json
import logging
import re
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel

from noughts.pipeline.keys import code_key, modules_behind
from noughts.pipeline.process import call_in_process
from noughts.pipeline.user_files import libraries_of, with_imports
from noughts.support.checksums import add_checksum, checksum_file
from noughts.support.digests import digest, file_digest
from noughts.support.errors import InputError, os_problem
from noughts.support.files import write_text
from noughts.support.locations import CACHE
from noughts.support.sources import PACKAGE, STARTED_NS, source_path

ERROR = "error: "


class Keyed:
    """Like `functools.partial`, with a `folder` whose name ends in a key to all that counts.

    That is the settings, the code of the function and of those settings, the results that it
    comes `after`, the `files` that it reads from outside the cache, and anything else that it is
    made `of`, such as which of those results it gathers.
    """

    made: ClassVar[list["Keyed"]] = []

    def __init__(
        self,
        function: Callable[..., str | None],
        label: str,
        /,
        *,
        after: Iterable["Keyed"] = (),
        files: Iterable[Path] = (),
        of: object = None,
        **settings: Any,
    ) -> None:
        self._function, self.label, self.settings = function, label, settings
        after = list(after)
        self._earlier: set[Path] = {at for one in after for at in (one.folder, *one._earlier)}
        models: list[BaseModel] = []
        plain = json.loads(json.dumps(settings, default=lambda value: _plain(value, models)))
        modules = modules_behind(function.__module__, *(type(m).__module__ for m in models))
        read = with_imports(files)
        self._stamps = {path: _stamp(path) for path in [*map(source_path, modules), *read]}
        self.files = {path: file_digest(path) for path in read}
        self.megabytes_read = sum(path.stat().st_size for path in read) / 1e6
        self._recipe = {
            "function": f"{function.__module__}.{function.__name__}",
            "settings": plain,
            "code": code_key(modules) | libraries_of(read),
            "files": {short_name(path): found for path, found in self.files.items()},
            "after": [earlier.folder.as_posix() for earlier in after],
            "of": of,
        }
        readable = re.sub(r"[^\w.+=-]+", "_", label, flags=re.ASCII)[:100].lstrip("-.")
        self.name = f"{readable}-{digest(self._recipe)[:12]}"
        self.folder: Path = CACHE / function.__name__ / self.name
        self.made.append(self)

    def __truediv__(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def call(self, input: Any, output: Any, log: Any, process: bool = False, **more: Any) -> None:
        """Call it with a rule's named files too, as paths. What it returns goes to the log.

        It runs in this thread, unless it asks for a `process` of its own. `more` is for
        wildcards, which are in the files' names. Any other argument belongs in the key.
        """
        arguments = self.settings | _as_paths(input) | _as_paths(output) | more
        started, log_file = time.perf_counter(), Path(log[0])
        try:
            write_text(self.folder / "settings.json", json.dumps(self._recipe, indent=2) + "\n")
            write_text(log_file, "")
            for file in output:
                checksum_file(Path(file)).unlink(missing_ok=True)
            self._check_keyed(input)
            if process:
                call_in_process(self._function, arguments, log_file)
            elif said := self._function(**arguments):
                _append(log_file, said)
            self._check_unchanged()
            _append(log_file, f"took {time.perf_counter() - started:.2f} s")
            # What stands on a stand-in for a failed job is made again along with that.
            if all(checksum_file(Path(file)).exists() for file in input):
                for file in output:
                    add_checksum(Path(file))
        except Exception as error:
            raise _logged(error, log_file) from None

    def _check_keyed(self, input: Any) -> None:
        """An input that the key knows nothing of would let this result go stale."""
        for file in input:
            folder = Path(*Path(file).parts[: len(self.folder.parts)])
            if folder not in {self.folder, *self._earlier} and file not in str(self._recipe["of"]):
                raise JobError(f"{self.folder} must come `after` what makes its input {file}.")

    def _check_unchanged(self) -> None:
        """An edit may have got into the result, even if it has been undone since."""
        for path, stamp in self._stamps.items():
            # The second test is for a module that was edited between its import and our stamp.
            if _stamp(path) != stamp or STARTED_NS < max(stamp) < time.time_ns():
                raise JobError(f"{path} changed during the run. Run the same command again.")


class JobError(Exception):
    """A job has failed through no fault in what it was given, so nothing may stand in for it."""


def _logged(error: Exception, log: Path) -> Exception:
    message = os_problem(error) if isinstance(error, OSError) else str(error)
    try:
        if not isinstance(error, InputError | JobError | OSError):
            _append(log, "".join(traceback.format_exception(error)))
            message = f"noughts itself failed with {error!r}."
        _append(log, ERROR + message)
    except OSError:
        logging.getLogger("noughts").error("%s%s", ERROR, message)
    return InputError(message) if isinstance(error, InputError) else JobError(message)


def _append(log: Path, line: str) -> None:
    with log.open("a", encoding="utf-8", errors="replace") as file:
        print(line, file=file)


def _plain(value: object, models: list[BaseModel]) -> object:
    if not isinstance(value, BaseModel):
        return str(value)
    models.append(value)  # a learner brings its own code
    return value.model_dump(mode="json")


def _as_paths(named: Any) -> dict[str, Path | list[Path]]:
    return {
        name: Path(files) if isinstance(files, str) else list(map(Path, files))
        for name, files in named.items()
    }


def _stamp(path: Path) -> tuple[int, int]:
    """When a file, or the link to it, last changed. Unlike `st_mtime`, this can't be set back."""
    return path.stat().st_ctime_ns, path.lstat().st_ctime_ns


def short_name(path: Path) -> str:
    """A name that stays the same when the project or our package is moved."""
    homes = [home for home in (PACKAGE.parent, Path.cwd()) if path.is_relative_to(home)]
    return (path.relative_to(homes[0]) if homes else path).as_posix()
