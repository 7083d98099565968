"""The commands that judge one agent: `verify`, `mistakes` and `export`."""

import csv
import json
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.adapters.options import Reading, check_options
from noughts.cli.app import AgentName, AsJson, BoardText, Budget, app, with_reading_options
from noughts.cli.pages import HtmlFile, write_agent_page
from noughts.support.errors import InputError
from noughts.support.seals import renewing

_EXIT_CODES = {True: 0, False: 1, None: 4}
_INTERRUPTED = 130
_CERTIFICATE = "Write the strategy that was proved, for checker.py. End it in .gz to compress it."

if TYPE_CHECKING:
    from noughts.core.game import Game
    from noughts.support.arrays import Boards

_AT = "Say what it does in this position: a board such as XO..X...., or the moves played."
_GAMES = "Name the move that threw away each of its games, in a file from `match --save`."


@app.command()
@with_reading_options
def verify(
    agent: AgentName,
    as_json: AsJson = False,
    board: BoardText = None,
    html: HtmlFile = None,
    budget: Budget = None,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help=_CERTIFICATE)] = None,
    *,
    reading: Reading,
) -> None:
    """Prove an agent unbeatable, or show how to beat it.

    Exits with 0 if it is unbeatable, 1 if it can be beaten, 4 if that is undecided, and 2 on bad
    input.
    """
    from noughts.api.solving import Seconds
    from noughts.api.verifying import verified
    from noughts.cli.show import following_proof, show_verdict
    from noughts.fields import checked
    from noughts.games.catalog import game_of
    from noughts.judging.certificate import write_certificate
    from noughts.judging.judge import Interrupted, Judged

    shape = game_of(board)
    seconds = checked("--budget", Seconds | None, budget)
    with renewing(html, certificate):
        try:
            with following_proof(agent) as watch:
                found = verified(agent, shape, reading, seconds, watch=watch)
            code = _EXIT_CODES[found.verdict.unbeatable]
        except Interrupted as interruption:
            found, code = Judged(interruption.verdict, None), _INTERRUPTED
        verdict = found.verdict
        with suppress(BrokenPipeError, SystemExit):  # rich exits with 1 if its reader has left
            if as_json:
                print(json.dumps(verdict.to_dict(), indent=2))
            else:
                show_verdict(verdict)
        if html:
            write_agent_page(html, verdict, found.table)
        if certificate:
            seats = write_certificate(certificate, found.agent, verdict) if found.agent else []
            said = f"{certificate} holds the proof as {' and as '.join(seats)}."
            print(
                said if seats else "No seat was proved, so no certificate was written.",
                file=sys.stderr,
            )
    raise typer.Exit(code)


@app.command()
@with_reading_options
def mistakes(
    agent: AgentName,
    at: Annotated[list[str] | None, typer.Option(metavar="BOARD", help=_AT)] = None,
    positions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same for a file with one a line.")
    ] = None,
    games: Annotated[Path | None, typer.Option(metavar="FILE", help=_GAMES)] = None,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """List an agent's wrong moves as CSV: seat,board,played,right,kind,reached_by."""
    import numpy as np

    from noughts.api.verifying import reviewed
    from noughts.cli.show import following_proof
    from noughts.games.catalog import game_of
    from noughts.games.positions import parse_positions, read_positions
    from noughts.judging.mistakes import header
    from noughts.support.wording import count, percent

    if games:
        if at or positions:
            raise InputError("--games goes with neither --at nor --positions. Give one of them.")
        _review_games(agent, games, game_of(board))
        return

    def wanted(shape: "Game") -> "Boards":
        listed = [read_positions(positions, shape).boards] if positions else []
        return np.concatenate([parse_positions(at or [], shape).boards, *listed])

    shape = game_of(board)
    with following_proof(agent):
        found = reviewed(agent, shape, reading, wanted if at or positions else None)
    for caveat in found.caveats:
        print(caveat, file=sys.stderr)
    table = csv.DictWriter(sys.stdout, header(found.game), lineterminator="\n")
    table.writeheader()
    seen, wrong, lost = set[bytes](), set[bytes](), set[bytes]()
    for row in found.rows:
        table.writerow(row.record(found.game))
        if positions:
            sys.stdout.flush()  # the next may take the solver a while
            (seen if row.right else lost).add(row.board.tobytes())
            wrong |= (
                {row.board.tobytes()} if row.right and row.kind not in ("", "slow_win") else set()
            )
    if seen:
        share, total = percent(len(wrong) / len(seen)), count(len(seen), "position")
        print(f"It may give up value in {len(wrong):,} of {total} ({share}).", file=sys.stderr)
    if lost:
        print(f"Not counted, as already lost: {count(len(lost), 'position')}.", file=sys.stderr)


def _review_games(agent: str, path: Path, given: "Game | None") -> None:
    """The agent isn't run, so it needs only its name in the file."""
    from noughts.core.minimax import oracle_of
    from noughts.judging.game_files import deciding_move, read_games
    from noughts.judging.mistakes import header
    from noughts.support.wording import as_cell, count

    board, games = read_games(path, agent, given)
    oracle, kinds = oracle_of(board), Counter[str]()
    table = csv.DictWriter(sys.stdout, [*header(board), "game", "move"], lineterminator="\n")
    table.writeheader()
    for game in games:
        seat = "X" if game.players["X"] == agent else "O"
        if row := deciding_move(board, oracle, game, seat):
            place = {"game": as_cell(game.number), "move": len(row.reached_by or []) + 1}
            table.writerow(row.record(board) | place)
            sys.stdout.flush()
            kinds[row.kind.replace("_", " ")] += 1
    found = ", ".join(f"{kind}: {number:,}" for kind, number in kinds.most_common())
    print(f"In {count(len(games), 'game')}, {found or 'it threw nothing away'}.", file=sys.stderr)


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
    from noughts.agents.export import csv_rows
    from noughts.games.catalog import game_of

    if onnx:
        check_options("--onnx", reading, set())
        _write_network(agent, onnx)
    else:
        shape = game_of(board)
        table = load_agent(agent, shape, reading).tabulated()
        csv.writer(sys.stdout, lineterminator="\n").writerows(csv_rows(table))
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
