"""A verdict as Jupyter shows it. Styles are inline, since notebooks drop style sheets."""

from html import escape

from noughts.game.board import Board
from noughts.judging import sentences
from noughts.judging.frames import Frame, frames
from noughts.judging.seats import SeatVerdict

_SHADES = {"played": "#8884", "fatal": "#d55e0099", "better": "#009e7366"}
_CELL = "outline:1px solid #888;height:1.6em;line-height:1.6em;text-align:center"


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
        drawn = "".join(_drawing(frame, board) for frame in game)
        parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:1em">{drawn}</div>')
    return f"<div>{''.join(parts)}</div>"


def _drawing(frame: Frame, board: Board) -> str:
    cells = []
    for square, mark in enumerate(frame.marks, start=1):
        shade = _SHADES[frame.role] if square in frame.squares else "none"
        shown = "*" if square in frame.squares and frame.role == "better" else mark.strip(".")
        cells.append(f'<div style="{_CELL};background:{shade}">{shown}</div>')
    grid = f"display:grid;gap:1px;grid-template-columns:repeat({board.columns},1.6em)"
    return f'<div><small>{frame.caption}</small><div style="{grid}">{"".join(cells)}</div></div>'
