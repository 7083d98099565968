"""`noughts check`."""

from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.cli.options import BoardText


@app.command()
def check(
    learner: Annotated[
        str, typer.Argument(metavar="LEARNER", help="file.py:Class, or a name from the config.")
    ],
    settings: Annotated[
        list[str] | None, typer.Argument(metavar="[SETTING=VALUE]...", help="Such as epsilon=0.2.")
    ] = None,
    episodes: Annotated[str, typer.Option(metavar="N", help="Games in each trial run.")] = "600",
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = "1",
    board: BoardText = None,
) -> None:
    """Check that a learner is repeatable, and that it resumes exactly.

    Exits with 0 if so, 1 if not, and 2 on bad input or an exception in the learner.
    """
    from noughts.fields import Games, Seed, checked
    from noughts.game.board import Board
    from noughts.learning.catalog import is_own, make_learner
    from noughts.learning.check import check
    from noughts.pipeline.config import load_settings, merge, parse_override
    from noughts.support.errors import unknown

    games, start = checked("--episodes", Games, episodes), checked("--seed", Seed, seed)
    given, game = {"method": learner}, Board()
    if not is_own(learner):
        config = load_settings()
        if learner not in config.learners:
            raise unknown("learner", learner, [*config.learners, "file.py:Class"])
        given, game = config.learners[learner].model_dump(), config.board
    method = make_learner(merge(given, *map(parse_override, settings or [])))
    game = checked("--board", Board | None, board) or game
    for claim, problem in check(game, method, start, games):
        print(f"FAILED  {claim}.\n\n{problem}" if problem else f"ok      {claim}.", flush=True)
        if problem:
            raise typer.Exit(1)
