"""Where the class of a user's game comes from, and loading it. This runs their code."""

import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple

from noughts.games.own.openspiel import OPENSPIEL, OpenSpielGame
from noughts.support.digests import digest
from noughts.support.errors import InputError, unknown
from noughts.worker.failures import their_code
from noughts.worker.loader import Imports, SourceFile

METHODS = {
    "start": "start(self)",
    "turn": "turn(self, position)",
    "moves": "moves(self, position)",
    "play": "play(self, position, move)",
    "winner": "winner(self, position)",
}


class Source(NamedTuple):
    name: str  # as a user types it, or for an instance the name of its class
    file: Path | None = None
    instance: Any = None

    @property
    def member(self) -> str:
        return self.name.rpartition(":")[2]

    def portable(self) -> "Source":
        """Return the same source for a new process, which may not be able to import an instance."""
        if self.instance is None:
            return self
        import cloudpickle

        with their_code(f"copying the {self.name} to another process"):
            return self._replace(instance=_Packed(cloudpickle.dumps(self.instance), sys.path))

    def take_over(self) -> None:
        """In a new worker, import the file as its author would, so that agents get that module."""
        if self.file:
            SourceFile(self.file).run_as_program()

    def load(self) -> Any:
        """Return an object with the five methods."""
        if self.name.startswith(OPENSPIEL):
            return OpenSpielGame(self.name)
        found = self.instance if self.file is None else self._member_of(self.file)
        if isinstance(found, _Packed):
            sys.path += found.path
            found = pickle.loads(found.data)  # from our own parent, and never from a file
        for method in (method for method in METHODS if not callable(getattr(found, method, None))):
            raise InputError(f"the game {self.name} needs the method `{METHODS[method]}`. Add it.")
        with their_code(f"{self.member}()", "Give its arguments defaults, or name an instance."):
            return found() if isinstance(found, type) else found

    def _member_of(self, file: Path) -> Any:
        """A module that is there already is used, so that its positions equal the user's own."""
        modules = (one for one in list(sys.modules.values()) if isinstance(one, type(sys)))
        module = next((one for one in modules if vars(one).get("__file__") == str(file)), None)
        if module is None:
            sys.path.append(str(file.parent))
            with their_code(f"importing {file.name}"), (imports := Imports(file)):
                module = imports.run(f"{file.stem}_{digest(file)}")
        if self.member in vars(module):
            return vars(module)[self.member]
        games = [name for name, one in vars(module).items() if hasattr(one, "winner")]
        if not games:
            raise InputError(f"{file.name} has no class with a `winner`. See examples/games/.")
        if not self.member:
            raise InputError(f"name the game's class too, as in {self.name}{games[0]}.")
        raise InputError(f"{file.name}: {unknown('class', self.member, games)}")

    def digest(self) -> str:
        """Return a fingerprint of its file, for a game that can't be listed. See checker.py."""
        module = self.instance and sys.modules.get(type(self.instance).__module__)
        file = self.file or getattr(module, "__file__", None)
        code = Path(file).read_bytes().replace(b"\r\n", b"\n") if file else b""
        return hashlib.sha256(code + self.member.encode()).hexdigest()


class _Packed(NamedTuple):
    data: bytes
    path: list[str]
