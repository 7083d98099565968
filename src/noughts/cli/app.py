"""The application that each module of commands/ adds to, and the options that they share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from noughts.adapters.options import Reading, flag, make_reading

app = typer.Typer(
    help="Train tic-tac-toe agents, and prove whether they can be beaten.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

AGENT_HELP = (
    "A player's name, search:PLIES, hunter:NAME, checkpoint:EPISODES[@RUN], a checkpoint file, "
    "a table file, file.py:function, file.py:Class, file.ipynb:name, file.onnx or 'cmd:PROGRAM'. "
    "One that gives values may end in +search:PLIES or +mcts:SIMULATIONS, and a checkpoint in "
    "+corrections."
)
AgentName = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP, show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
BoardText = Annotated[
    str | None,
    typer.Option(
        "--board",
        metavar="GAME",
        help="Rows, columns and line to win, as in 3x4x3, 3x3x3+misere or 4x5x4+gravity. Or "
        "connect4, qubic, 3x3x3x3 for a cube, your own file.py:Class, or openspiel:NAME.",
    ),
]
Budget = Annotated[
    str | None,
    typer.Option(
        metavar="SECONDS",
        help="Time for both seats, after which the verdict is undecided. By default 300 on over "
        "16 squares, and no limit on fewer.",
    ),
]
_METAVARS = {
    "time_limit": "SECONDS",
    "memory_limit": "MB",
    "reader": "FILE:FUNCTION",
    "learner": "FILE:CLASS",
    "output": "NAME",
    "args": "NAME=VALUE",
}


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


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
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
    is_switch = field.annotation in (bool, bool | None)
    kind = bool | None if is_switch else list[str] | None if name == "args" else str | None
    details = typer.Option(
        *([flag(name)] if field.annotation is bool or name == "args" else []),  # with no --no- form
        metavar=None if is_switch else _METAVARS.get(name, "VALUE"),
        help=field.description,
        show_default=False,
    )
    option = Annotated[kind, details]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
