"""The commands and their options. Each imports what it needs, so that `--help` is quick."""

import inspect
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any

import typer

from noughts.reading.options import Reading, flag, make_reading
from noughts.replication import published
from noughts.support.errors import InputError
from noughts.support.locations import CONFIG

app = typer.Typer(
    help="Train tic-tac-toe agents, and prove whether they can be beaten.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_AGENT = (
    "A player's name, hunter:NAME, checkpoint:EPISODES, a checkpoint file, a table file, "
    "or file.py:function."
)
AgentName = Annotated[str, typer.Argument(metavar="AGENT", help=_AGENT, show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
BoardText = Annotated[
    str | None,
    typer.Option("--board", metavar="RxCxL", help="Rows, columns and line to win, as in 3x4x3."),
]


def _with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading` parameter with an option for each of its fields."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        options = {name: given.pop(name) for name in Reading.model_fields}
        command(**given, reading=make_reading(options, spell=flag))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters = [*own, *map(_reading_option, Reading.model_fields)]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options


def _reading_option(name: str) -> inspect.Parameter:
    field = Reading.model_fields[name]
    is_switch = field.annotation == bool | None
    kind = bool | None if is_switch else str | None
    details = typer.Option(
        metavar=None if is_switch else "VALUE", help=field.description, show_default=False
    )
    option = Annotated[kind, details]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"noughts {version('noughts')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[TARGET]... [--config NAME=VALUE...] [SNAKEMAKE OPTIONS]",
)
def run(context: typer.Context) -> None:
    """Run the pipeline in this folder.

    The targets are simulation, training, tournament, study and site, and the default is all of
    them. Settings come from config.yaml, then --configfile FILE, then --config. Other options go
    to Snakemake, such as --cores 1 or --dry-run.
    """
    from noughts.cli.run import run_pipeline

    raise typer.Exit(run_pipeline(context.args))


@app.command()
def init() -> None:
    """Write a config.yaml to edit."""
    from noughts.pipeline.settings import Settings
    from noughts.pipeline.template import config_text

    try:
        with CONFIG.open("x", encoding="utf-8") as file:
            file.write(config_text(Settings()))
    except FileExistsError:
        raise InputError(f"{CONFIG} already exists. Move it away to get a new one.") from None
    except OSError as error:
        raise InputError(f"can't write {CONFIG}: {error.strerror}. Try another folder.") from None
    print(f"Wrote {CONFIG}. Edit it if you like, then start `noughts run`.")


@app.command()
@_with_reading_options
def verify(
    agent: AgentName, as_json: AsJson = False, board: BoardText = None, *, reading: Reading
) -> None:
    """Prove an agent unbeatable, or show how to beat it.

    Exits with 0 if it is unbeatable, 1 if it can be beaten, and 2 on bad input.
    """
    from noughts.cli.show import show_verdict
    from noughts.judging.verdict import judge
    from noughts.reading.names import load_agent

    loaded = load_agent(agent, board, reading)
    verdict = judge(loaded)
    with suppress(BrokenPipeError, SystemExit):  # rich exits with 1 if its reader has left
        if as_json:
            print(json.dumps(verdict.to_dict(), indent=2))
        else:
            show_verdict(verdict, loaded.graph.board)
    raise typer.Exit(0 if verdict.unbeatable else 1)


@app.command()
@_with_reading_options
def export(agent: AgentName, board: BoardText = None, *, reading: Reading) -> None:
    """Print an agent's ratings as CSV: board,square,value."""
    from noughts.players.export import csv_lines
    from noughts.reading.names import load_agent

    sys.stdout.writelines(csv_lines(load_agent(agent, board, reading)))


@app.command()
@_with_reading_options
def match(
    first: Annotated[str, typer.Argument(metavar="A", help=_AGENT, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.", show_default=False)],
    games: Annotated[str, typer.Option(metavar="N", help="Games in all.")] = str(
        published.MATCH_GAMES
    ),
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = str(published.SEED),
    as_json: AsJson = False,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play two agents against each other, with alternating seats."""
    from noughts.cli.show import show_stat_sheet
    from noughts.fields import Games, Seed, checked
    from noughts.judging.matches import stat_sheet
    from noughts.reading.names import load_pair, playing_notes

    length, start = checked("--games", Games, games), checked("--seed", Seed, seed)
    agents = load_pair(first, second, board, reading)
    notes = [note for agent in agents for note in playing_notes(agent)]
    sheet = stat_sheet(*agents, length, start) | {"notes": list(dict.fromkeys(notes))}
    if as_json:
        print(json.dumps(sheet, indent=2))
    else:
        show_stat_sheet(sheet)


@app.command()
@_with_reading_options
def play(
    opponent: Annotated[str, typer.Option(metavar="AGENT", help=_AGENT)] = "random",
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Seeds the coin and the opponent.")
    ] = None,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play against an agent in the terminal."""
    from noughts.cli.play import play as play_against
    from noughts.fields import Seed, checked
    from noughts.reading.names import load_agent, playing_notes

    start = None if seed is None else checked("--seed", Seed, seed)
    agent = load_agent(opponent, board, reading)
    for note in playing_notes(agent):
        print(note)
    play_against(agent, start)
