"""`noughts cache list` and `noughts cache remove`."""

from typing import Annotated

import typer

from noughts.cli.app import app
from noughts.support.errors import InputError

cache = typer.Typer(
    help="See what results/cache/ holds, or make room.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(cache, name="cache")


@cache.command("list")
def list_runs() -> None:
    """List the runs, by learner, seed, board, checkpoints and size."""
    from noughts.cli.cached_runs import show_runs

    show_runs()


@cache.command()
def remove(
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="As `cache list` names them.")
    ] = None,
    unused: Annotated[
        bool, typer.Option("--unused", help="All that no output folder's last run used.")
    ] = False,
) -> None:
    """Remove runs. What is needed again will be computed again."""
    from noughts.cli.cached_runs import remove_runs

    if not runs and not unused:
        raise InputError("name the runs to remove, or give --unused. See `noughts cache list`.")
    remove_runs(runs or [], unused)
