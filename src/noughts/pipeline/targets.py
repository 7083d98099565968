"""The targets, which of them run when none is named, and which a board allows."""

from collections.abc import Collection

from noughts.agents.catalog import OPPONENTS, why_not
from noughts.games.lines.board import STANDARD, Board
from noughts.pipeline.needs import is_large
from noughts.pipeline.settings import Settings, Study
from noughts.support.errors import about

# How the names of each target's files start, under any settings and in any version.
_FILES_OF = {
    "simulation": ("random_games.", "convergence."),
    "training": ("checkpoints.", "opponents.", "openings.", "suboptimal.", "mistakes.", "odds."),
    "agents": ("agent_",),
    "tournament": ("tournament.", "players.", "ratings.", "two_bots."),
    "study": ("study", "claims."),
    "sweep": ("sweep",),
    "site": ("index.", "weights-"),
}
TARGETS = tuple(_FILES_OF)
_ONLY_3X3 = "the published comparisons, cpu1 and cpu2"
OLDER = "older"  # among the targets in the name of a summary, if it lies beside older results


def default_targets(settings: Settings) -> list[str]:
    skipped = [*_on_request(settings), *([] if settings.game.has_graph else ["simulation"])]
    return [target for target in TARGETS if target not in skipped]


def is_file_of(name: str, targets: Collection[str]) -> bool:
    """Return whether one of these targets could have written a file in the output folder."""
    return any(name.rpartition("/")[2].startswith(_FILES_OF[target]) for target in targets)


def check_targets(settings: Settings, named: Collection[str]) -> None:
    """Refuse, before any work, what can't be done on this board."""
    wanted = {*named, *(default_targets(settings) if not named or "all" in named else ())}
    if "simulation" in wanted and not settings.game.has_graph:
        raise settings.game.refusal("The target simulation")
    settings.check_game()
    trains = wanted & {"training", "site"} or ("tournament" in wanted and settings.enters_trained)
    learners = {
        "learner": [settings.learner] if trains else [],
        "study.learners": settings.studied if "study" in wanted else [],
        "sweep.learner": [settings.swept] if "sweep" in wanted and settings.sweep else [],
    }
    for key, names in learners.items():
        for name in names:
            with about(f"{key}: {name}"):
                settings.learners[name].adapted_to(settings.game).check_game(settings.game)


def left_out(settings: Settings) -> list[str]:
    """Return the summary's note on the defaults that this game does without."""
    if settings.board == STANDARD:
        return []
    notes, game = [], settings.game
    if not game.has_graph:
        notes.append("Left out, as it needs a list of every position: simulation.")
    elif isinstance(game, Board):
        notes.append(f"Left out, as they exist only for 3×3: {_ONLY_3X3}.")
    if settings.opponents == OPPONENTS and (reason := why_not("heuristic", game)):
        notes.append(f"One opponent is left out: {reason}.")
    if later := _on_request(settings):
        notes.append(f"In this game these run only when named as targets: {', '.join(later)}.")
    return [" ".join(notes)]


def _on_request(settings: Settings) -> list[str]:
    if settings.board == STANDARD:
        return []
    if not settings.game.has_graph:
        return ["tournament", *(["study"] if settings.study.learners == Study().learners else [])]
    return ["tournament", "study", *(["site"] if is_large(settings.game) else [])]
