"""Every setting, with its default, its limits and a line on what it does."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, SerializeAsAny, field_validator, model_validator

from noughts.agents.catalog import (
    HUNTER,
    NEED_NO_GRAPH,
    OPPONENTS,
    PLAYERS,
    SEARCH,
    TRAINED,
    YARDSTICKS,
    check_player,
    fitting,
    search_depth,
    split_hunters,
)
from noughts.core.game import Game
from noughts.fields import AS_LIST, Episodes, Games, Name, Section, Seed, Whole
from noughts.games.catalog import GameSettings
from noughts.games.lines.board import STANDARD, Board, has_gravity
from noughts.learning.catalog import DEFAULT_LEARNER, make_learner, presets
from noughts.learning.method import Method
from noughts.learning.study import checkpoint_schedule
from noughts.pipeline.listing import planned
from noughts.pipeline.own_agents import OwnAgent, one_for_each_file
from noughts.pipeline.sections import Cell, Limits, Repair, Sweep
from noughts.replication import published
from noughts.reporting.look import Look, Tables
from noughts.support.errors import InputError, unknown
from noughts.support.files import RESULTS

_SLOW = ("alphazero", "dqn", "n-tuple")
_MOST_LARGE_RUNS = 1000
_ONCE_EACH = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
_ASCENDING = AfterValidator(lambda counts: tuple(sorted(set(counts))))
Names = Annotated[tuple[Name, ...], Field(min_length=1, max_length=32), AS_LIST, _ONCE_EACH]


class Tournament(Section):
    players: Names = Field(
        (*PLAYERS, "hunter:random", "hunter:cpu2", TRAINED),
        description="Who plays. `trained` is the last checkpoint.",
    )
    games: Games = Field(
        published.MATCH_GAMES, description="Simulated games for each pairing and seating."
    )


class Study(Section):
    # The others take minutes where tables take seconds, so they are studied only on request.
    learners: Names = Field(
        tuple(name for name, built in presets().items() if built["method"] not in _SLOW),
        description="Names from `learners`.",
    )
    seeds: Whole = Field(100, ge=1, le=10_000, description="Each runs on seeds 1 to this.")
    episodes: Games = Field(published.CHECKPOINTS[-1], description="Games in each run.")


class Settings(Section):
    seed: Seed = Field(
        published.SEED, description="Seeds the random games, the training and the tournament."
    )
    episodes: Episodes = Field(
        published.CHECKPOINTS[-1], description="Games to train for: the last checkpoint."
    )
    checkpoints: Annotated[tuple[Episodes, ...], Field(max_length=200), AS_LIST, _ASCENDING] = (
        Field(
            published.CHECKPOINTS,
            description="When to save, prove and evaluate the agent. Past the last they double.",
        )
    )
    learner: Name = Field(DEFAULT_LEARNER, description="Which of `learners` to train.")
    opponents: Names = Field(
        OPPONENTS,
        description="The players that each checkpoint is evaluated against.",
    )
    random_games: Annotated[
        tuple[Games, ...], Field(min_length=1, max_length=12), AS_LIST, _ASCENDING
    ] = Field((100, 10_000, 1_000_000), description="The sizes of the random-game simulations.")
    board: GameSettings = Field(
        Board(), description="The game: 4x5x4+gravity, say, or file.py:Class, or these."
    )
    output: Path = Field(
        RESULTS, description="The folder for tables, figures and pages. All share one cache."
    )
    tournament: Tournament = Field(Tournament(), description="Every player against every other.")
    study: Study = Field(
        Study(), description="Many seeds of many learners. It ignores `seed` and `episodes`."
    )
    sweep: Sweep | None = Field(
        None,
        description="A grid, as in {learner: td, vary: {epsilon: [0.1, 0.5]}, seeds: 20}.",
    )
    repair: Repair = Field(Repair(), description="The experiment on networks: the target `repair`.")
    limits: Limits = Field(Limits(), description="How much work each checkpoint or agent may get.")
    figures: Look = Field(Look(), description="How the figures are drawn.")
    tables: Tables = Field(Tables(), description="How the tables are written.")
    agents: dict[Name, OwnAgent] = Field(
        {},
        max_length=100,
        description="Your own agents, as in {mine: q.json, run: 'snapshots/*.json'}. They join the "
        "tournament.",
    )
    learners: dict[Name, SerializeAsAny[Method]] = Field(
        {},
        validate_default=True,
        description="Change these or add your own. A built-in learner keeps any setting that you "
        "leave out.",
    )

    @field_validator("agents", mode="before")
    @classmethod
    def _name_agents(cls, given: Any) -> Any:
        """Files that come without names take their own."""
        if isinstance(given, str | list):
            files = [given] if isinstance(given, str) else given
            given = {Path(str(file)).name: file for file in files}
            if len(given) < len(files):
                raise InputError("two files share a name. Name them, as in {a: x/q.json, b: ...}.")
        if not isinstance(given, dict):
            return given or {}
        agents = [
            one for name in given for one in one_for_each_file(str(name), given[name]).items()
        ]
        if len(dict(agents)) < len(agents):
            raise InputError("two agents come to have one name. Rename one.")
        for name, _ in agents:
            if name in (*PLAYERS, TRAINED) or str(name).startswith(HUNTER):
                raise InputError(f"the name {name} is a built-in player's. Choose another.")
        return dict(agents)

    @field_validator("learners", mode="before")
    @classmethod
    def _add_presets(cls, given: Any) -> dict[str, Method]:
        if not isinstance(given, dict | None):
            raise InputError("must map names to settings, as in {published: {symmetry: true}}.")
        learners, built_in = {}, presets()
        for name, changes in (built_in | (given or {})).items():
            if name not in built_in and isinstance(changes, dict) and "method" not in changes:
                problem = unknown("learner", str(name), built_in)
                raise InputError(f"{problem} Or, a new learner needs a `method`.")
            try:
                learners[name] = _learner(built_in.get(name, {}), changes or {})
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return learners

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key, names in (("learner", [self.learner]), ("study.learners", self.study.learners)):
            for name in set(names) - set(self.learners):
                raise InputError(f"{key}: {unknown('learner', name, self.learners)}")
        _ = self.sweep_cells  # which refuses a value that the learner can't take
        if isinstance(self.board, Board):  # a user's game waits until it has to be listed
            self.check_game()
        return self

    @property
    def game(self) -> Game:
        return self.board if isinstance(self.board, Board) else planned(self.board)

    def check_game(self) -> None:
        """Refuse any player that can't play the game."""
        for cell in self.sweep_cells:
            self._check_players("sweep: opponent_mix", cell.learner.adapted_to(self.game).opponents)
        if self.game.has_graph:
            self._check_players("opponents", self.opponents_in_game)
            self._check_players(
                "tournament.players", self.tournament_players, TRAINED, *self.agents
            )
        else:
            self._check_large()
        for name in {self.learner, *self.study.learners}:
            opponents = self.learners[name].adapted_to(self.game).opponents
            self._check_players(f"learners: {name}: opponent_mix", opponents)

    def _check_large(self) -> None:
        choices = fitting(NEED_NO_GRAPH, self.game)
        entered = [name for name in self.tournament_players if name not in (TRAINED, *self.agents)]
        for key, names in (("opponents", self.opponents_in_game), ("tournament.players", entered)):
            for name in names:
                if name not in choices and not (name.startswith(SEARCH) and search_depth(name)):
                    raise InputError(
                        f"{key}: {name} doesn't play on {self.board.name}. "
                        f"Choose from: {', '.join(choices)}, {SEARCH}N."
                    )
        swept = len(self.sweep_cells) * self.sweep.seeds if self.sweep else 0
        if (runs := max(swept, len(self.studied) * self.study.seeds)) > _MOST_LARGE_RUNS:
            raise InputError(
                f"that is {runs:,} runs, and on {self.board.name} the limit for a study or a sweep "
                f"is {_MOST_LARGE_RUNS:,}. Use fewer seeds."
            )

    def _check_players(self, key: str, names: Any, *others: str) -> None:
        try:
            for name in names:
                check_player(name, self.game, others)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    @property
    def folder(self) -> Path:
        """`output`, spelt one way however it was typed."""
        try:
            folder = self.output.expanduser().resolve()
        except (RuntimeError, ValueError):
            problem = f"{str(self.output)[:80]!r} leads to no folder"
            raise InputError(f"output: {problem}. Write its path in full.") from None
        return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder

    @property
    def trained(self) -> Method:
        return self.learners[self.learner].adapted_to(self.game)

    @property
    def opponents_in_game(self) -> tuple[str, ...]:
        """The default list loses those that can't play. With no graph, `perfect` is too slow."""
        return self._usual_opponents if self.opponents == OPPONENTS else self.opponents

    @property
    def _usual_opponents(self) -> tuple[str, ...]:
        last = "perfect" if self.game.has_graph else f"{SEARCH}{4 if has_gravity(self.game) else 2}"
        return fitting([*YARDSTICKS, last], self.game)

    @property
    def studied(self) -> tuple[str, ...]:
        """The default list loses those that can't learn the game. If all go, it is n-tuple."""
        if self.study.learners != Study().learners:
            return self.study.learners
        return tuple(filter(self._can_learn, self.study.learners)) or ("n-tuple",)

    def _can_learn(self, name: str) -> bool:
        with suppress(InputError):
            self.learners[name].adapted_to(self.game).check_game(self.game)
            return True
        return self.game.has_graph and isinstance(self.board, Board)

    @property
    def swept(self) -> str:
        return (self.sweep and self.sweep.learner) or self.learner

    @property
    def sweep_cells(self) -> list[Cell]:
        if self.swept not in self.learners:
            raise InputError(f"sweep.learner: {unknown('learner', self.swept, self.learners)}")
        return self.sweep.cells(self.learners[self.swept]) if self.sweep else []

    @property
    def schedule(self) -> list[int]:
        return checkpoint_schedule(self.checkpoints, self.episodes)

    @property
    def tournament_players(self) -> list[str]:
        """The default list loses those that don't fit the board. A user's list is taken as is."""
        players = self.tournament.players
        if players == Tournament().players:
            players = (
                fitting(players, self.game)
                if self.game.has_graph
                else (*self._usual_opponents, TRAINED)
            )
        return list(dict.fromkeys([*players, *self.agents]))

    @property
    def tournament_games(self) -> int:
        """The default is for simulated games, and far too many where agents must be asked."""
        is_default = self.tournament.games == Tournament().games
        return (
            self.limits.games if is_default and not self.game.has_graph else self.tournament.games
        )

    @property
    def enters_trained(self) -> bool:
        return any(split_hunters(name)[1] == TRAINED for name in self.tournament_players)

    @property
    def trains_as_published(self) -> bool:
        """Whether the published curve is a fair one to draw beside this run's."""
        return self.learner == DEFAULT_LEARNER and self.board == STANDARD

    def is_as_built(self, learner: str) -> bool:
        """Whether a built-in learner is unchanged and on the board that it was published for."""
        built_in = presets().get(learner)
        unchanged = built_in is not None and self.learners[learner] == make_learner(built_in)
        return unchanged and self.board == STANDARD


def _learner(preset: dict[str, Any], changes: Any) -> Method:
    if not isinstance(changes, dict):
        raise InputError("must be a group of settings, such as {symmetry: true}.")
    same_method = changes.get("method", preset.get("method")) == preset.get("method")
    return make_learner(preset | changes if same_method else changes)
