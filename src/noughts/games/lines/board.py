"""A game's settings: the shape of its board, its variant, and the lines that end it.

A set of squares is a bit mask, with bit 0 for the top left square. A position's code holds X's
mask in its low bits and O's above them. Only people count squares from 1.
"""

import re
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, model_validator

from noughts.fields import Section, Whole
from noughts.support.errors import InputError, unknown

MOST_SQUARES = 64
VARIANTS = ("gravity", "misere")

# A side is the sign of the result that it wants.
SEATS = {"X": 1, "O": -1}

Cell = TypeVar("Cell")

_SIZES = re.compile(r"(\d+) *[x×,] *(\d+)(?: *[x×,:/] *(\d+))?")
_CONNECT_FOUR = re.compile(r"^connect[ _-]?(4|four)")


class Board(Section):
    """The game. As text, `4x5x3+gravity` is 4 rows, 5 columns and 3 in a row, with gravity."""

    rows: Annotated[Whole, Field(ge=1)] = 3
    columns: Annotated[Whole, Field(ge=1)] = 3
    line: Annotated[Whole, Field(ge=2, description="Marks in a row that win.")] = 3
    gravity: bool = Field(False, description="A mark falls to the lowest free square of a column.")
    misere: bool = Field(False, description="Whoever completes a line loses.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        text = _CONNECT_FOUR.sub("6x7x4+gravity", given.strip().lower().replace("è", "e"))
        shape, *variants = (part.strip() for part in text.split("+"))
        sizes = _SIZES.fullmatch(shape)
        if not sizes:
            raise InputError(
                f"can't read {given!r}. Write rows, columns and line, as in 3x4x3, and then any "
                "variant, as in 4x5x4+gravity or 3x3x3+misere."
            )
        for variant in variants:
            if variant not in VARIANTS:
                raise unknown("variant", variant, VARIANTS)
        rows, columns, line = sizes.groups()
        line = line or min(int(rows), int(columns))
        return {"rows": rows, "columns": columns, "line": line} | dict.fromkeys(variants, True)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.squares > MOST_SQUARES:
            raise InputError(
                f"{self.rows}×{self.columns} has {self.squares} squares, and the limit is "
                f"{MOST_SQUARES}. Choose a smaller board."
            )
        if self.line > max(self.rows, self.columns):
            raise InputError(
                f"a line of {self.line} doesn't fit on {self.rows}×{self.columns}. Shorten `line`."
            )
        return self

    def __str__(self) -> str:
        variants = " and gravity" * self.gravity + " under misère rules" * self.misere
        return f"{self.rows}×{self.columns} with {self.line} in a row{variants}"

    @property
    def name(self) -> str:
        """The text that stands for this board, such as `4x5x4+gravity`."""
        variants = [variant for variant in VARIANTS if getattr(self, variant)]
        return "+".join([f"{self.rows}x{self.columns}x{self.line}", *variants])

    @property
    def squares(self) -> int:
        return self.rows * self.columns

    @property
    def is_standard(self) -> bool:
        return self == STANDARD

    def column_of(self, square: int) -> int:
        """Both count from 1, as people do."""
        return (square - 1) % self.columns + 1

    def columns_of(self, squares: list[int]) -> list[int] | None:
        """None without gravity, where a move is a square."""
        return list(map(self.column_of, squares)) if self.gravity else None

    def in_rows(self, cells: list[Cell]) -> list[list[Cell]]:
        return [cells[s : s + self.columns] for s in range(0, self.squares, self.columns)]

    def line_squares(self) -> list[list[int]]:
        """Every run of squares that ends the game."""
        runs = []
        for start in range(self.squares):
            row, column = divmod(start, self.columns)
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                run = [(row + i * down, column + i * right) for i in range(self.line)]
                if all(r < self.rows and 0 <= c < self.columns for r, c in run):
                    runs.append([r * self.columns + c for r, c in run])
        return runs

    def lines(self) -> list[int]:
        """The same runs as masks."""
        return [sum(1 << square for square in run) for run in self.line_squares()]

    def text(self, code: int) -> str:
        """A position as it is written, such as `XO..X....`."""
        x, o = int(code), int(code) >> o_shift(self.squares)
        return "".join(".XO"[(x >> s & 1) + 2 * (o >> s & 1)] for s in range(self.squares))


STANDARD = Board()


def encode(text: str) -> int:
    """The code of a position written as `XO..X....`."""
    shifts = {"X": 0, "O": o_shift(len(text))}
    return sum(1 << (square + shifts[mark]) for square, mark in enumerate(text) if mark != ".")


def o_shift(squares: int) -> int:
    """Where O's mask starts in a code."""
    return max(16, squares)  # checkpoints of smaller boards store codes of 16 + 16 bits
