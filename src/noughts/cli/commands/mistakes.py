"""`noughts mistakes`."""

import csv
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import app
from noughts.cli.options import AgentName, BoardText, with_reading_options
from noughts.support.errors import InputError

if TYPE_CHECKING:
    from noughts.support.arrays import Boards

_AT = "Say what it does in this position: a board such as XO..X...., or the moves played."
_GAMES = "Name the move that threw away each of its games, in a file from `match --save`."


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
    from noughts.cli.waiting import following_proof
    from noughts.fields import checked
    from noughts.game.board import Board
    from noughts.game.positions import parse_positions, read_positions
    from noughts.judging.mistakes import header
    from noughts.support.wording import count, percent

    if games:
        if at or positions:
            raise InputError("--games goes with neither --at nor --positions. Give one of them.")
        _review_games(agent, games)
        return

    def wanted(shape: Board) -> "Boards":
        listed = [read_positions(positions, shape).boards] if positions else []
        return np.concatenate([parse_positions(at or [], shape).boards, *listed])

    shape = checked("board", Board | None, board)
    with following_proof(agent):
        found = reviewed(agent, shape, reading, wanted if at or positions else None)
    for caveat in found.caveats:
        print(caveat, file=sys.stderr)
    table = csv.DictWriter(sys.stdout, header(found.board), lineterminator="\n")
    table.writeheader()
    seen, wrong, lost = set[str](), set[str](), set[str]()
    for row in found.rows:
        table.writerow(row.record(found.board))
        if positions:
            sys.stdout.flush()  # the next may take the solver a while
            (seen if row.right else lost).add(row.board)
            wrong |= {row.board} if row.right and row.kind not in ("", "slow_win") else set()
    if seen:
        share, total = percent(len(wrong) / len(seen)), count(len(seen), "position")
        print(f"It may give up value in {len(wrong):,} of {total} ({share}).", file=sys.stderr)
    if lost:
        print(f"Not counted, as already lost: {count(len(lost), 'position')}.", file=sys.stderr)


def _review_games(agent: str, path: Path) -> None:
    """The agent isn't run, so it needs only its name in the file."""
    from noughts.game.oracle import oracle_of
    from noughts.judging.game_files import deciding_move, read_games
    from noughts.judging.mistakes import header
    from noughts.support.wording import as_cell, count

    board, games = read_games(path, agent)
    oracle, kinds = oracle_of(board), Counter[str]()
    table = csv.DictWriter(sys.stdout, [*header(board), "game", "move"], lineterminator="\n")
    table.writeheader()
    for game in games:
        seat = "X" if game.players["X"] == agent else "O"
        if row := deciding_move(oracle, game, seat):
            place = {"game": as_cell(game.number), "move": len(row.reached_by or []) + 1}
            table.writerow(row.record(board) | place)
            sys.stdout.flush()
            kinds[row.kind.replace("_", " ")] += 1
    found = ", ".join(f"{kind}: {number:,}" for kind, number in kinds.most_common())
    print(f"In {count(len(games), 'game')}, {found or 'it threw nothing away'}.", file=sys.stderr)
