"""`noughts export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading, check_options
from noughts.cli.app import app
from noughts.cli.options import AgentName, BoardText, with_reading_options
from noughts.support.errors import InputError


@app.command()
@with_reading_options
def export(
    agent: AgentName,
    board: BoardText = None,
    onnx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a checkpoint's network here instead.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Print an agent's ratings as CSV: board,square,value."""
    from noughts.adapters.loading import load_agent
    from noughts.agents.export import csv_lines

    if onnx:
        check_options("--onnx", reading, set())
        _write_network(agent, onnx)
    else:
        sys.stdout.writelines(csv_lines(load_agent(agent, board, reading)))


def _write_network(agent: str, path: Path) -> None:
    from noughts.adapters.loading import source_file
    from noughts.agents.catalog import HUNTER
    from noughts.learning.checkpoint import is_checkpoint, load_checkpoint
    from noughts.learning.networks.export import onnx_bytes
    from noughts.support.files import replacing

    source = source_file(agent)
    if agent.startswith(HUNTER) or not (source.is_file() and is_checkpoint(source)):
        raise InputError(f"--onnx needs a checkpoint, and {agent} is none. Write checkpoint:N.")
    if path.suffix.lower() != ".onnx":
        raise InputError(f"--onnx: {path} wouldn't be read back as a network. End it in .onnx.")
    network = onnx_bytes(load_checkpoint(source))
    with replacing(path) as temporary:
        temporary.write_bytes(network)
