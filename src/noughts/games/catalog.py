"""The game that a user names, and `noughts check --board`, which tests a class of their own."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from noughts.core.game import Game
from noughts.core.graph import graph_of
from noughts.fields import AS_LIST, Section, Whole, checked
from noughts.games.lines.board import Board
from noughts.games.own import survey
from noughts.games.own.game import ENDLESS, MOST_PLIES, Host, OwnGame
from noughts.games.own.listed import load_survey, surveyed
from noughts.games.own.source import OPENSPIEL, Source
from noughts.support.errors import InputError
from noughts.support.files import typed_path
from noughts.worker.loader import is_python

MostPlies = Annotated[Whole, Field(ge=1, le=100_000)]

_POSITIONS, _FEW = 5000, 50_000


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
        game = surveyed(Host(source := self.source), self.most_plies)
        held = game.has_graph and source.imported() and Source(source.name, None, source.load())
        if held and Host(held).survey().digest != game.digest:  # agents would get its positions
            raise InputError(f"{source.name} has changed since you imported it. Reload it.")
        return game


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


def check_game(settings: object) -> Iterator[tuple[str, str | None]]:
    """Yield each claim, with the slip and its position if it fails. Each relies on those before."""
    if not isinstance(settings, OwnSettings):
        raise InputError(
            "name a learner to check, or a game of your own with --board file.py:Class."
        )
    host = Host(settings.source)
    extras = host.ask(survey.extras)  # which also shows that the class can be loaded
    claim = "Positions are immutable, moves have their own names, and the rules don't vary"
    try:
        host.ask(survey.check_positions, _POSITIONS)
        yield claim, None

        claim = "The game has an end to its positions"
        game = surveyed(host, settings.most_plies)
        if game.survey.is_endless:
            raise InputError(f"{game.name} has {ENDLESS}")
        if game.has_graph:
            host.ask(survey.recheck, game.survey)
            repeats = ", and they can repeat" if graph_of(game).has_cycles else ""
            yield f"The game has {len(game.survey.states):,} positions{repeats}", None

            claim = "It is the same game in another process"
            seeds = range(1, 9 if len(game.survey.states) < _FEW else 3)
            if any(Host(settings.source, seed).survey().digest != game.digest for seed in seeds):
                raise InputError(
                    "The rules, or a move's name, go by the order of a set. Sort that set."
                )
            yield claim, None
        else:
            yield "The game is too large to list, if it has an end, so a sample was checked", None

        for name, (claim, check) in survey.OPTIONAL.items():
            if name in extras:
                host.ask(check, _POSITIONS)
                yield claim, None
    except InputError as error:
        yield claim, str(error)
