"""The figure of how an agent rates its first moves: on the board, or by the moves' names."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from noughts.reporting import findings
from noughts.reporting.figures import marks, style
from noughts.reporting.grid import Grid, as_grid
from noughts.support.wording import count, short

_MOST_NAMES = 16
_GAP = 0.2  # between layers, in squares

Stages = list[tuple[int, pd.DataFrame]]  # some checkpoints' games played, and their ratings


def openings(
    table: pd.DataFrame, checkpoints: pd.DataFrame, shape: Sequence[int] | None, rating_meaning: str
) -> style.Chart:
    """`shape` is the game's grid, if it has one."""
    # Once a learner has stopped, its later checkpoints are all the same.
    played = findings.games_played(checkpoints).drop_duplicates()
    played = played[played > 0] if played.any() else played
    shown = marks.spread(played.items(), 4)
    stages = [(games, table[table["episodes"] == episodes]) for episodes, games in shown]
    finding, grid = findings.opening(table, checkpoints, shape), as_grid(shape)
    draw = partial(_boards, grid) if grid else _names
    return draw(stages, finding, rating_meaning)


def _boards(grid: Grid, stages: Stages, finding: str, note: str) -> style.Chart:
    # All the boards share one set of axes, whose unit is a square.
    span = grid.layers * (grid.columns + _GAP) - _GAP
    wide, high = span + (0.4 if grid.layers == 1 else 0.5), grid.rows + 0.7
    across = style.fitting(len(stages), each=0.45 * wide)
    down = style.rows_for(len(stages), across)
    square_size = min(0.68, 0.97 * style.room() / (wide * across), 6 / high)
    note += " It plays the outlined squares. Small figures number the squares."
    note += " The layers lie side by side." * (grid.layers > 1)
    figure = style.Chart(finding, note, height=0.1 + square_size * high * down)
    axes = figure.add_subplot(xlim=(0, wide * across), ylim=(high * down, 0), aspect="equal")
    axes.set_axis_off()
    font = style.scaled(min(10, 21 * square_size))
    for place, (games, ratings) in enumerate(stages):
        left, top = wide * (place % across) + 0.2, high * (place // across) + 0.6
        parts: list[Artist] = [Text(left + span / 2, top - 0.15, count(games, "game"), ha="center")]
        corners = {}
        for square in range(grid.layers * grid.rows * grid.columns):
            layer, rest = divmod(square, grid.rows * grid.columns)
            row, column = divmod(rest, grid.columns)
            x, y = corners[str(square + 1)] = (
                left + layer * (grid.columns + _GAP) + column,
                top + row,
            )
            parts.append(Rectangle((x, y), 1, 1, fc=style.FAINT, ec=style.DRAW, lw=0.6, zorder=0))
            parts.append(Text(x + 0.08, y + 0.08, str(square + 1), va="top", size=0.7 * font))
        for part in (*parts, *_cells(ratings, corners, font)):
            axes.add_artist(part).set(in_layout=False, clip_on=False)
    return figure


def _names(stages: Stages, finding: str, note: str) -> style.Chart:
    """Draw a row for each of the moves that end best rated, and a column for each stage."""
    last = stages[-1][1].sort_values("rating", ascending=False, kind="stable")
    names = list(map(str, last["square"].head(_MOST_NAMES)))
    note += " It plays the outlined moves."
    if len(names) < len(last):
        note += f" Of {len(last):,} moves, these are the first {len(names)} by their last rating."
    figure = style.Chart(finding, note, height=0.7 + 0.28 * len(names))
    axes = figure.add_subplot(xlim=(0, len(stages)), ylim=(len(names), 0), frame_on=False)
    for place, (_, ratings) in enumerate(stages):
        corners = {name: (float(place), float(row)) for row, name in enumerate(names)}
        for part in _cells(ratings, corners, style.scaled(9)):
            axes.add_artist(part).set(in_layout=False, clip_on=False)
    axes.set_xticks([n + 0.5 for n in range(len(stages))], [short(games) for games, _ in stages])
    labels = [style.cut(" ".join(name.split())) for name in names]
    axes.set_yticks([n + 0.5 for n in range(len(names))], labels)
    axes.set(xlabel=marks.GAMES_LABEL, ylabel="first move")
    axes.tick_params(length=0)
    return figure


def _cells(
    ratings: pd.DataFrame, corners: dict[str, tuple[float, float]], font: float
) -> Iterator[Artist]:
    """Colour a unit square by its rating for each move that has a corner to be drawn at."""
    full_colour = max(1, ratings["rating"].abs().max())  # a user's learner may rate on any scale
    for move, rating, is_played in ratings[["square", "rating", "played"]].to_numpy(object):
        if str(move) in corners:
            x, y = corners[str(move)]
            edge, width = (style.INK, style.scaled(2.2)) if is_played else (style.DRAW, 0.6)
            fill = style.LOSS_TO_WIN(0.5 + 0.42 * rating / full_colour)
            yield Rectangle((x, y), 1, 1, fc=fill, ec=edge, lw=width, zorder=1 + is_played)
            text = format(rating, "z.2f" if full_colour < 10 else ".3g")
            yield Text(x + 0.5, y + 0.6, text, ha="center", va="center", size=font)
