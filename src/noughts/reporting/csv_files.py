"""Tables on disk: tidy CSV, with six decimal places and lower-case booleans."""

from pathlib import Path
from typing import Any

import pandas as pd

from noughts.reporting.measures import spelt, varied
from noughts.support.files import write_text
from noughts.support.wording import as_cell, from_cell

# Columns that hold names, which must stay text even if they look like numbers or formulas.
_NAMES = ["player", "x", "o", "opponent", "learner", "agent", "snapshot", "error", "notes"]
_NAMES += ["square"]  # in a game with no grid, the name of a move
_TEXT = [*_NAMES, "losing_line_x", "losing_line_o", "published", "found", "seats", "read_as"]
_TEXT += ["evidence", "stopped_by", "board"]
VERDICTS = ["unbeatable", "perfect", "secures_value"]  # empty where undecided


def write_table(table: pd.DataFrame, path: Path) -> None:
    cells = table.copy()
    for column in table.select_dtypes(["bool", "boolean"]):
        cells[column] = table[column].map({True: "true", False: "false"})
    for column in [*table.columns.intersection(_NAMES), *varied(table)]:
        cells[column] = list(map(_as_text, table[column]))
    write_text(path, cells.to_csv(index=False, float_format=_six_places, lineterminator="\n"))


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values="")
    for column in table.columns.intersection(_TEXT):
        table[column] = table[column].fillna("")
    for column in table.columns.intersection(VERDICTS):
        table[column] = table[column].eq(True)  # an empty cell would be NaN, which counts as true
    for column in [*table.columns.intersection(_NAMES), *varied(table)]:
        table[column] = [from_cell(c) if isinstance(c, str) else c for c in table[column]]
    return table


def _as_text(label: Any) -> str:
    """A setting keeps all its digits, as six places would turn a rate of 1e-7 into 0."""
    return as_cell(label) if isinstance(label, str) else spelt(label)


def _six_places(number: Any) -> str:
    return f"{round(number, 6) + 0.0:.6f}"  # adding 0.0 turns -0.0 into 0.0
