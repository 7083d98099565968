"""Writes docs/reference/commands.md from the code: `./run python tests/command_reference.py`."""

import inspect
import re
from pathlib import Path

import typer

from noughts.adapters.options import Reading
from noughts.cli import app

PAGE = Path(__file__).parent.parent / "docs/reference/commands.md"
START = """\
# Commands

<!-- Written by tests/command_reference.py, from what `--help` prints. -->

Bad input gets one message and exit code 2. If noughts itself fails, the code is 3.
"""


def command_reference():
    commands = dict(_commands(typer.main.get_command(app), "noughts"))
    parts = [START]
    for name, command in commands.items():
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        own = [p for p in command.params if p.name not in Reading.model_fields or p.required]
        parts += [f"## {name}\n", f"`{' '.join([name, *arguments])}`\n"]
        parts += [f"{_as_text(inspect.cleandoc(command.help))}\n", *([_table(own)] if own else [])]
        if len(own) < len(command.params):
            parts.append("It also takes the [reading options](#reading-options).\n")
    shared = [p for p in commands["noughts verify"].params if p.name in Reading.model_fields]
    parts += [
        "## Reading options\n",
        "[Agents](agents.md#options) explains them.\n",
        _table(shared),
    ]
    return "\n".join(parts)


def _commands(group, above):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{above} {name}")
        else:
            yield f"{above} {name}", command


def _table(parameters):
    rows = [f"| `{_as_typed(p)}` | {_as_text(p.help or '')} |\n" for p in parameters]
    return "| you write | meaning |\n|---|---|\n" + "".join(rows)


def _as_typed(parameter):
    flags = [flag for flag in parameter.opts + parameter.secondary_opts if flag.startswith("-")]
    return " ".join([", ".join(flags), parameter.metavar or ""]).strip()


def _as_text(words):
    return re.sub(r"([*|<])", r"\\\1", words)


if __name__ == "__main__":
    PAGE.write_text(command_reference(), "utf-8")
