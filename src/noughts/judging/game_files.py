"""The games of a match as CSV, and the move that threw each of them away."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from noughts.core.game import SEATS, UNKNOWN, Game, Line, Oracle
from noughts.games.lines.board import Board, columns_of
from noughts.games.own.game import OwnGame
from noughts.judging.matches import Played
from noughts.judging.mistakes import LOST, Mistake
from noughts.support.errors import InputError
from noughts.support.files import read_text
from noughts.support.seals import appender
from noughts.support.wording import as_cell, from_cell, listed, printable

COLUMNS = ["game", "board", "x", "o", "result", "opening_plies", "squares", "columns", "forfeit"]
_RESULTS = {1: "X", 0: "draw", -1: "O"}
_LARGEST_MB = 256
_NODES = 5_000_000  # for each position


class SavedGame(NamedTuple):
    number: str
    players: dict[str, str]  # by seat
    result: int
    opening_plies: int
    line: Line


def saver(path: Path, game: Game) -> Callable[[tuple[str, str], Played], None]:
    """Return a function that adds some games of two agents. Those added outlast a Ctrl-C."""
    append, saved = appender(path), 0

    def save(names: tuple[str, str], games: Played) -> None:
        nonlocal saved
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        table.writerows([] if saved else [COLUMNS])
        for number, actions in enumerate(games.lines.tolist()):
            line, saved = game.named([action for action in actions if action]), saved + 1
            x, o = map(as_cell, names if games.first_is_x[number] else names[::-1])
            moves = game.written(line), " ".join(map(str, columns_of(game, line) or []))
            fault = as_cell(printable(str(games.faults.get(number, "")).split("\n")[0]))
            result, name = _RESULTS[games.results[number]], as_cell(game.name)
            table.writerow([saved, name, x, o, result, games.opening_plies, *moves, fault])
        append(text.getvalue().encode(errors="replace"))

    return save


def read_games(path: Path, player: str, given: Game | None = None) -> tuple[Game, list[SavedGame]]:
    """Return those in which this agent played. The file may have been through a spreadsheet.

    A file never runs code, so a game of the user's own must be `given`.
    """
    lines = read_text(path, _LARGEST_MB).splitlines(keepends=True)
    header = next((n for n, line in enumerate(lines[:5]) if "opening_plies" in line), None)
    if header is None:
        raise InputError(f"{path} holds no saved games. Write them with `noughts match --save`.")
    delimiter = max(",;\t", key=lines[header].count)
    rows, games = csv.DictReader(lines[header:], delimiter=delimiter), []
    boards: dict[str, Game] = {}
    try:
        for row in (row for row in rows if any(row.values())):
            if (name := row["board"]) not in boards:
                boards[name] = given if isinstance(given, OwnGame) else Board.model_validate(name)
            games.append(_game(row, boards[name]))
    except (KeyError, ValueError, TypeError, AttributeError, csv.Error, InputError):
        raise InputError(
            f"{path}, line {header + rows.line_num}: this is no game as `noughts match --save` "
            "writes it. Correct or remove that row, or for a game of your own add --board."
        ) from None
    own = [game for game in games if player in game.players.values()]
    if not own or len(boards) > 1:
        names = sorted({name for game in games for name in game.players.values()})[:10]
        held = f"games of {printable(listed(names))} on {listed(boards)}" if games else "no games"
        raise InputError(f"{path} has {held}. Name one of its agents, in a file of one match.")
    return next(iter(boards.values())), own


def _game(row: dict[str, str], game: Game) -> SavedGame:
    if isinstance(game, Board):
        line = [int(word) for word in row["squares"].split()]
        if not all(1 <= square <= game.squares for square in line) or len(line) > game.squares:
            raise ValueError
        if not game.legal(game.positions_of(line))[range(len(line)), np.array(line, int) - 1].all():
            raise ValueError
    else:
        line = game.numbered(json.loads(row["squares"]))
    result = {"x": 1, "draw": 0, "o": -1}[row["result"].strip().lower()]
    players = {seat: from_cell(row[seat.lower()].strip()) for seat in SEATS}
    return SavedGame(row["game"], players, result, max(0, int(row["opening_plies"])), line)


def deciding_move(game: Game, oracle: Oracle, saved: SavedGame, seat: str) -> Mistake | None:
    """Its last move in a position that was worth more than it got, if it didn't win.

    A lost game always has an answer, which may be that it was `already_lost`, or `undecided`.
    """
    line, got = saved.line, SEATS[seat] * saved.result
    positions = game.positions_of(line)
    is_unfinished = game.legal(positions[-1:]).any()

    def row(ply: int, kind: str, right: Line | None = None) -> Mistake:
        return Mistake(seat, positions[ply], [*line, None][ply], right or [], kind, line[:ply])

    if is_unfinished and got < 0:
        return row(len(line), "forfeit")
    sides = game.turns(positions)
    turns = [ply for ply in range(saved.opening_plies, len(line)) if sides[ply] == SEATS[seat]]
    for ply in reversed(turns if got < 1 else []):
        (value,) = values = oracle.values(positions[ply : ply + 1], _NODES)
        if value == UNKNOWN:
            return row(ply, "undecided") if got < 0 else None
        if value > got:
            (keeps,) = oracle.keeps_value(positions[ply : ply + 1], values, _NODES) == 1
            right = (np.flatnonzero(keeps) + 1).tolist()
            return row(ply, "blunder" if got < 0 else "missed_win", right)
    return row(turns[0] if turns else len(line), LOST) if got < 0 else None
