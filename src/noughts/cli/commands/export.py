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
    from noughts.agents.agent import Doubt
    from noughts.agents.export import csv_lines
    from noughts.fields import checked
    from noughts.game.board import Board

    if onnx:
        check_options("--onnx", reading, set())
        _write_network(agent, onnx)
    else:
        shape = checked("board", Board | None, board)
        table = load_agent(agent, shape, reading).tabulated()
        sys.stdout.writelines(csv_lines(table))
        doubts = [basis for seat in table.seats if isinstance(basis := table.basis(seat), Doubt)]
        if doubts:
            warning = "A verdict on this table is none on the agent itself."
            print(f"warning: {doubts[0].sentence} {warning}", file=sys.stderr)


def _write_network(agent: str, path: Path) -> None:
    from noughts.adapters.names import parse
    from noughts.learning.checkpoint import load_checkpoint
    from noughts.learning.networks.export import onnx_bytes
    from noughts.learning.own.naming import needs_code
    from noughts.support.seals import renewing, write_sealed

    source = parse(agent)
    if source.hunters or source.kind != "checkpoint":
        raise InputError(f"--onnx needs a checkpoint, and {agent} is none. Write checkpoint:N.")
    if source.suffix:
        raise InputError(f"--onnx writes the network alone, which is not {agent}. Drop the suffix.")
    if path.suffix.lower() != ".onnx":
        raise InputError(f"--onnx: {path} wouldn't be read back as a network. End it in .onnx.")
    with renewing(path):
        if needs_code(source.path):
            raise InputError("only alphazero and dqn export to ONNX, and this is your own learner.")
        write_sealed(path, onnx_bytes(load_checkpoint(source.path)))
