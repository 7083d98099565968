"""A losing game as a row of boards, for the terminal and for Jupyter."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest
from typing import Literal, NamedTuple

from noughts.games.lines.board import Board
from noughts.judging import sentences
from noughts.judging.seats import FatalMove, SeatVerdict

_LONGEST_IN_FULL, _ENDING = 16, 3  # plies

_GAP = "   "
_POINTED = {"played": "[{}]", "fatal": "!{}!", "better": " * "}

_SHADES = {"played": "#8884", "fatal": "#d55e0099", "better": "#009e7366"}
_CELL = "outline:1px solid #888;height:1.6em;line-height:1.6em;text-align:center"


class Frame(NamedTuple):
    caption: str
    marks: list[str]
    squares: list[int]  # those to point out, counted from 1
    role: Literal["played", "fatal", "better"]


def frames(line: list[int], fatal: FatalMove | None, board: Board) -> Iterator[Frame]:
    """The board after each move. After the fatal move comes the board with the right ones.

    Of a long game there are only those two, and the ending.
    """
    marks, typed = ["."] * board.squares, board.columns_of(line) or line
    for ply, square in enumerate(line, start=1):
        before, marks = marks, marks.copy()
        marks[square - 1] = mark = "OX"[ply % 2]
        if fatal and ply == fatal.ply:
            yield Frame(f"{ply}. fatal", marks, [square], "fatal")
            if fatal.better:
                yield Frame("better: *", before, fatal.better, "better")
        elif len(line) <= _LONGEST_IN_FULL or ply > len(line) - _ENDING:
            yield Frame(f"{ply}. {mark} {typed[ply - 1]}", marks, [square], "played")
    if fatal and fatal.forfeit:
        yield Frame(f"{fatal.ply}. illegal", marks, [fatal.square] if fatal.square else [], "fatal")
        if fatal.better:
            yield Frame("better: *", marks, fatal.better, "better")


def losing_game(line: list[int], fatal: FatalMove | None, board: Board, width: int) -> list[str]:
    """The board after each move. Beside the fatal move is the board with the right ones."""
    drawings = [_drawing(frame, board) for frame in frames(line, fatal, board)]
    across = max(1, width // (len(drawings[0][0]) + len(_GAP)))
    rows = [drawings[start : start + across] for start in range(0, len(drawings), across)]
    return [text for row in rows for text in [*side_by_side(row), ""]]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    return [_GAP.join(parts).rstrip() for parts in zip_longest(*blocks, fillvalue="")]


def _drawing(frame: Frame, board: Board) -> list[str]:
    cells = [
        (_POINTED[frame.role] if square in frame.squares else " {} ").format(mark)
        for square, mark in enumerate(frame.marks, start=1)
    ]
    rows = ["".join(row) for row in board.in_rows(cells)]
    return [
        text.ljust(max(9, 3 * board.columns, len(frame.caption))) for text in [frame.caption, *rows]
    ]


def verdict_html(
    headline: str, caveats: list[str], notes: list[str], seats: dict[str, SeatVerdict], board: Board
) -> str:
    parts = [f"<p><b>{escape(headline)}</b></p>"]
    parts += [f"<p>{escape(caveat)}</p>" for caveat in caveats]
    parts += [f"<p><small>{escape(note)}</small></p>" for note in notes]
    for seat, found in seats.items():
        title = f"<b>As {seat}: {escape(sentences.seat_outcome(found))}</b>"
        lines = map(escape, [*sentences.counts(found), *sentences.loss(found, board)])
        parts.append(f"<p>{'<br>'.join([title, *lines])}</p>")
        game = frames(found.losing_line or [], found.fatal_move, board)
        drawn = "".join(_as_html(frame, board) for frame in game)
        parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:1em">{drawn}</div>')
    return f"<div>{''.join(parts)}</div>"


def _as_html(frame: Frame, board: Board) -> str:
    cells = []
    for square, mark in enumerate(frame.marks, start=1):
        shade = _SHADES[frame.role] if square in frame.squares else "none"
        shown = "*" if square in frame.squares and frame.role == "better" else mark.strip(".")
        cells.append(f'<div style="{_CELL};background:{shade}">{shown}</div>')
    grid = f"display:grid;gap:1px;grid-template-columns:repeat({board.columns},1.6em)"
    return f'<div><small>{frame.caption}</small><div style="{grid}">{"".join(cells)}</div></div>'
