"""The application that each module of commands/ adds to."""

from typing import Annotated

import typer

app = typer.Typer(
    help="Train tic-tac-toe agents, and prove whether they can be beaten.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"noughts {version('noughts')}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, help="Print the version.")
]


@app.callback()
def _options(version: Version = False) -> None:
    pass
