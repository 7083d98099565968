"""The things that a table's entries could mean, and where in the game each would put them."""

from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from noughts.adapters.answers import square_of
from noughts.adapters.options import Owner, Reading, View
from noughts.adapters.tables.entries import Entries
from noughts.adapters.tables.keys import BLANKS, symbol
from noughts.adapters.tables.refusals import OddLayoutError
from noughts.core.graph import Graph
from noughts.games.lines.board import Board
from noughts.games.lines.rules import landing_squares, turns
from noughts.support.arrays import Bools, Ints

_OWNERS: tuple[Owner, ...] = ("mover", "X", "opponent", "O")
_VIEWS: tuple[View, ...] = ("absolute", "mover")


class Layout(NamedTuple):
    """One answer to each open question, under the name of the option that would settle it."""

    marks: tuple[str, str]
    view: View
    count_from: int
    values_for: Owner
    rows_from: str = "top"


EXPORTED = Layout(("X", "O"), "absolute", 1, "mover")


def possible_layouts(entries: Entries, reading: Reading, board: Board) -> list[Layout]:
    """Every layout that the options leave open."""
    marks = [tuple(map(symbol, reading.marks[:2]))] if reading.marks else _marks(entries)
    views = [reading.view] if reading.view else _VIEWS
    starts = [0, 1] if reading.count_from is None else [reading.count_from]
    if entries.in_order or entries.of_positions:
        starts = [0]
    owners = [reading.values_for] if reading.values_for else _OWNERS
    if entries.answers != "values" or reading.answers == "probabilities":
        owners = ["mover"]
    orders = [reading.rows_from] if reading.rows_from else ["top", "bottom"][: 1 + board.gravity]
    return [
        Layout((x, o), view, start, owner, order)
        for order, (x, o), view, start, owner in product(orders, marks, views, starts, owners)
    ]


def _marks(entries: Entries) -> list[tuple[str, ...]]:
    """Each pair of symbols that could be the players' marks. Any other symbol is a blank."""
    symbols = set(np.unique(entries.cells).tolist())
    marks, has_blank = symbols - BLANKS, bool(symbols & BLANKS)
    if marks == {"X", "0"} and has_blank:
        return list(permutations("X0"))
    if marks & {"X", "O"} or not marks:
        return list(permutations("XO"))
    if len(marks) + has_blank > 3:
        raise OddLayoutError(
            f"has boards with too many kinds of mark: {', '.join(sorted(marks))}. "
            "Name the players' with --marks."
        )
    for usual in ("1", "-1" if has_blank else "0", "-1"):
        if len(marks) + has_blank < 3:
            marks.add(usual)
    return list(permutations(sorted(marks), 2))


@dataclass(frozen=True, eq=False)
class Placement:
    """Where in the game each entry lands."""

    position: Ints  # per entry, or -1 if no game reaches its board
    square: Ints  # per entry, legal or not, or -1 if it names none
    target: Ints  # per entry: its move, or its position if values are of positions; or -1

    @property
    def explained(self) -> Bools:
        return self.target >= 0


def place(entries: Entries, layout: Layout, graph: Graph) -> Placement:
    board, (first, second) = graph.board, layout.marks
    boards = (entries.cells == first).astype(np.int8) - (entries.cells == second)
    grid = np.arange(board.squares).reshape(board.rows, -1)
    order = (grid if layout.rows_from == "top" else grid[::-1]).ravel()
    boards = boards[:, order]
    if layout.view == "mover":
        boards *= turns(boards)[:, None]
    positions = graph.locate(boards)
    if not entries.of_positions and np.isin(entries.movers, layout.marks).all():
        # The other mark is to move only in games that the other mark starts.
        positions[(entries.movers == first) != (turns(boards) == 1)] = -1
    position = positions[entries.board]
    if entries.of_positions:
        return Placement(position, np.full_like(position, -1), position)
    squares = np.array([square_of(move, layout.count_from, board) for move in entries.moves])
    square = squares[entries.move]
    if in_columns(entries, board):
        # A column's number is that of its top square, which stands for it once it is full.
        square[square >= board.columns] = -1
        landing = landing_squares(board, boards)[entries.board, square]
        square = np.where(square >= 0, np.maximum(landing, square), -1)
    else:
        square = np.where(square >= 0, order[square], -1)
    moves = graph.find_moves(position, np.maximum(square, 0))
    return Placement(position, square, np.where(square >= 0, moves, -1))


def in_columns(entries: Entries, board: Board) -> bool:
    """With gravity a move may be a column. Squares that low would all be in the top row."""
    are_low = all(len(move) == 1 and move[0] <= board.columns for move in entries.moves)
    return board.gravity and are_low and not entries.exported
