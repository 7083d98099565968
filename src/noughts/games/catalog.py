"""The game that a user names, on the command line, in a config or in Python."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from noughts.core.game import Game
from noughts.fields import AS_LIST, Section, Whole, checked
from noughts.games.lines.board import Board
from noughts.games.own.game import MOST_PLIES, OwnGame
from noughts.games.own.host import Host
from noughts.games.own.listed import load_survey, surveyed
from noughts.games.own.openspiel import OPENSPIEL
from noughts.games.own.source import Source
from noughts.support.errors import InputError
from noughts.support.files import typed_path
from noughts.worker.loader import is_python

MostPlies = Annotated[Whole, Field(ge=1, le=100_000)]


class OwnSettings(Section):
    rules: str = Field(description="The class, as file.py:Class, or openspiel:NAME.")
    most_plies: MostPlies = Field(MOST_PLIES, description="A sampled game is then a draw.")
    depends_on: Annotated[tuple[str, ...] | None, AS_LIST] = Field(
        None, description="All the files that it reads unseen, if any."
    )

    @model_validator(mode="after")
    def _check_files(self) -> "OwnSettings":
        if not _is_own(self.rules):
            raise InputError("these settings are for a game of your own. Name it as file.py:Class.")
        for file in (file for file in self.files if not file.is_file()):
            raise InputError(
                f"there is no file {file}. A path counts from the folder that you run in."
            )
        return self

    @property
    def source(self) -> Source:
        text = self.rules.strip()
        if text.startswith(OPENSPIEL):
            return Source(text)
        file, _, member = (f"{text}:" if is_python(Path(text)) else text).rpartition(":")
        path = typed_path(file.strip())
        return Source(f"{path.as_posix()}:{member.strip()}", path.resolve())

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def files(self) -> list[Path]:
        own = [typed_path(self.name.rpartition(":")[0])] if self.source.file else []
        return [*own, *map(typed_path, self.depends_on or ())]

    def opened(self, survey: Path | None = None) -> OwnGame:
        """Return the game, from the file of an earlier survey if one is given."""
        if survey:
            return _from_file(self, survey.absolute())
        return surveyed(Host(self.source), self.most_plies)


@lru_cache(maxsize=1)  # all the jobs in a process share it
def _from_file(settings: OwnSettings, survey: Path) -> OwnGame:
    return load_survey(Host(settings.source), settings.most_plies, survey)


def _is_own(name: str) -> bool:
    files = (Path(part.strip()) for part in name.split(":"))
    return name.strip().startswith(OPENSPIEL) or any(map(is_python, files))


def _either(given: Any) -> Any:
    given = {"rules": given} if isinstance(given, str) and _is_own(given) else given
    if isinstance(given, OwnSettings) or (isinstance(given, dict) and "rules" in given):
        return OwnSettings.model_validate(given)
    return Board.model_validate(given)


GameSettings: TypeAlias = Annotated[Board | OwnSettings, BeforeValidator(_either)]


def game_of(given: Any, option: str = "board") -> Game | None:
    """Return the game that `board=` or `--board` stands for. A user's own is listed now."""
    if given is None or isinstance(given, Game):
        return given
    if not isinstance(given, str | dict | OwnSettings):
        kind = given if isinstance(given, type) else type(given)
        return surveyed(Host(Source(kind.__name__, None, given)), MOST_PLIES)
    settings: Board | OwnSettings = checked(option, GameSettings, given)
    return settings if isinstance(settings, Board) else settings.opened()
