"""A losing game as a row of boards, for the terminal and for Jupyter."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import zip_longest
from typing import Literal, NamedTuple

import numpy as np

from noughts.core.game import Game, Move
from noughts.games.lines.board import Board
from noughts.games.own.game import OwnGame
from noughts.judging import sentences
from noughts.judging.seats import SeatVerdict
from noughts.support.arrays import Boards
from noughts.support.wording import printable

_LONGEST_IN_FULL, _ENDING = 16, 3  # plies

_GAP = "   "
_POINTED = {"played": "[{}]", "fatal": "!{}!", "better": " * "}

_SHADES = {"played": "#8884", "fatal": "#d55e0099", "better": "#009e7366"}
_CELL = "outline:1px solid #888;height:1.6em;line-height:1.6em;text-align:center"


class Frame(NamedTuple):
    caption: str
    board: Boards  # one position
    squares: list[Move]  # those to point out on a board, counted from 1
    role: Literal["played", "fatal", "better"]


def frames(found: SeatVerdict, game: Game) -> Iterator[Frame]:
    """Yield the position after each move of a loss. The fatal one is followed by the right ones.

    Of a long game there are only those two, and the ending.
    """
    moves, fatal = found.losing_line or [], found.fatal_move
    boards, typed = game.positions_of(game.numbered(moves)), found.losing_columns or moves
    for ply, seat in enumerate(np.where(game.turns(boards[:-1]) == 1, "X", "O"), start=1):
        if fatal and ply == fatal.ply:
            name = "" if isinstance(game, Board) else f" {seat} {typed[ply - 1]}"
            yield Frame(f"{ply}. fatal{name}", boards[ply], [moves[ply - 1]], "fatal")
        elif len(moves) <= _LONGEST_IN_FULL or ply > len(moves) - _ENDING:
            yield Frame(f"{ply}. {seat} {typed[ply - 1]}", boards[ply], [moves[ply - 1]], "played")
        if fatal and ply == fatal.ply and fatal.better and isinstance(game, Board):
            yield Frame("better: *", boards[ply - 1], fatal.better, "better")
    if fatal and fatal.forfeit:
        yield Frame(f"{fatal.ply}. illegal", boards[-1], [fatal.square], "fatal")
        if fatal.better and isinstance(game, Board):
            yield Frame("better: *", boards[-1], fatal.better, "better")


def losing_game(found: SeatVerdict, game: Game, width: int) -> list[str]:
    """Return the lines of text that draw the frames of a loss."""
    drawings = [_drawing(frame, game) for frame in frames(found, game)]
    across = max(1, width // (max(len(drawing[0]) for drawing in drawings) + len(_GAP)))
    rows = [drawings[start : start + across] for start in range(0, len(drawings), across)]
    return [text for row in rows for text in [*side_by_side(row), ""]]


def picture(game: Game, board: Boards, pointed: Mapping[int, str] = {}) -> list[str]:
    """Return a position as lines of text. `pointed` has a format for some squares of a board."""
    if isinstance(game, OwnGame):
        return [printable(line) for line in game.drawings(board[None])[0].expandtabs().split("\n")]
    assert isinstance(game, Board)
    cells = [pointed.get(n, " {} ").format(mark) for n, mark in enumerate(game.text(board), 1)]
    layers = (["".join(row) for row in layer] for layer in game.in_layers(cells))
    return ["|".join(rows) for rows in zip(*layers, strict=True)]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    rows, widths = zip_longest(*blocks, fillvalue=""), [len(block[0]) for block in blocks]
    return [_GAP.join(map(str.ljust, parts, widths)).rstrip() for parts in rows]


def _drawing(frame: Frame, game: Game) -> list[str]:
    pointed = dict.fromkeys(frame.squares, _POINTED[frame.role])
    lines = [printable(frame.caption), *picture(game, frame.board, pointed)]
    return [line.ljust(max(9, *map(len, lines))) for line in lines]


def verdict_html(
    headline: str, caveats: list[str], notes: list[str], seats: dict[str, SeatVerdict], game: Game
) -> str:
    parts = [f"<p><b>{escape(headline)}</b></p>"]
    parts += [f"<p>{escape(caveat)}</p>" for caveat in caveats]
    parts += [f"<p><small>{escape(note)}</small></p>" for note in notes]
    for seat, found in seats.items():
        title = f"<b>As {seat}: {escape(sentences.seat_outcome(found))}</b>"
        lines = map(escape, [*sentences.counts(found), *sentences.loss(found, game)])
        parts.append(f"<p>{'<br>'.join([title, *lines])}</p>")
        drawn = "".join(_as_html(frame, game) for frame in frames(found, game))
        parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:1em">{drawn}</div>')
    return f"<div>{''.join(parts)}</div>"


def _as_html(frame: Frame, game: Game) -> str:
    caption, cells = f"<small>{escape(frame.caption)}</small>", []
    if not isinstance(game, Board):
        return f"<div>{caption}<pre>{escape(chr(10).join(picture(game, frame.board)))}</pre></div>"
    for square, mark in enumerate(game.text(frame.board), start=1):
        shade = _SHADES[frame.role] if square in frame.squares else "none"
        shown = "*" if square in frame.squares and frame.role == "better" else mark.strip(".")
        cells.append(f'<div style="{_CELL};background:{shade}">{shown}</div>')
    grid = f"display:grid;gap:1px;grid-template-columns:repeat({game.columns},1.6em)"
    layers = ("".join(map("".join, layer)) for layer in game.in_layers(cells))
    drawn = "".join(f'<div style="{grid};margin-bottom:.4em">{layer}</div>' for layer in layers)
    return f"<div>{caption}{drawn}</div>"
