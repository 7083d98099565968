"""A pickled data frame, from the blocks of columns that pandas keeps it in."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from noughts.adapters.tables.pickles.inert import Inert
from noughts.support.errors import InputError

Plain = Callable[[Any], Any]  # makes plain data of a part, and counts it against the limit


@dataclass(frozen=True, repr=False)
class Frame:
    """As much of a `DataFrame` as reading a table takes."""

    columns: list[Any]
    rows: list[tuple[Any, ...]]  # each starts with its label

    def to_csv(self) -> str:
        text = io.StringIO()
        rows = ([None if cell != cell else cell for cell in row] for row in self.rows)
        csv.writer(text, lineterminator="\n").writerows([["", *self.columns], *rows])
        return text.getvalue()


def frame_of(call: Inert, plain: Plain) -> Frame | None:
    """None if it holds more than numpy's arrays and text, such as categories or a MultiIndex."""
    try:
        blocks, axes = call.state["_mgr"].arguments[:2]
        names, labels = (_labels(axis, plain) for axis in axes)
        columns: dict[int, list[Any]] = {}
        for block in blocks:
            values, places = block.arguments[:2]
            cells = _cells(values, plain)
            cells = [cells] if values.library == "pandas" else cells
            is_slice = places.maker.name == "slice"
            places = range(*places.arguments) if is_slice else _cells(places, plain)
            columns.update(zip(places, cells, strict=True))
        in_order = [columns[place] for place in range(len(names))]
        return Frame(list(names), list(zip(labels, *in_order, strict=True))) if in_order else None
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _labels(axis: Inert, plain: Plain) -> list[Any] | range:
    members = axis.arguments[1]
    if "data" in members:
        return _cells(members["data"], plain)
    return range(members["start"], members["stop"], members["step"])


def _cells(array: Inert, plain: Plain) -> list[Any]:
    is_text = array.library == "pandas" and array.arguments[0].maker.name == "StringArray"
    found = plain(array.state[1] if is_text else array)
    if isinstance(found, np.ndarray) and found.dtype.kind in "biuf":
        found = found.tolist()
    if not isinstance(found, list):
        raise TypeError("not an array of numbers or objects")
    return found
