"""Finding the table in maps, lists and arrays, however it was wrapped."""

import re
from collections.abc import Mapping
from itertools import compress, islice, product
from typing import Any

import numpy as np

from noughts.reading.tables.columns import Listing, from_rows, from_text
from noughts.reading.tables.keys import Keys, whole_numbers
from noughts.support.errors import InputError

_DEEPEST = 3
_SAMPLE = 200
_PLAYED_BY = re.compile(r"(?i)q|q?_?(table|values?)|policy")


def find_table(data: Any, keys: Keys, depth: int = 0) -> Listing | None:
    if isinstance(data, str):
        return None if depth else from_text(data, keys)
    if hasattr(data, "columns") and hasattr(data, "to_csv"):  # a pandas DataFrame
        return from_text(data.to_csv(), keys)
    if isinstance(data, Mapping):
        return _from_map(data, keys, depth) if depth <= _DEEPEST else None
    if isinstance(data, np.ndarray):
        return _from_array(data, keys) if data.ndim else None
    return _from_list(data, keys) if isinstance(data, list | tuple) and data else None


def _from_map(data: Mapping[Any, Any], keys: Keys, depth: int) -> Listing | None:
    if any(keys.read(key) for key in islice(data, _SAMPLE)):
        return Listing(list(data.items()))
    if len(data) > _SAMPLE:
        return None
    if listing := _from_columns(data, keys):
        return listing
    tables = {
        str(name): table
        for name, inner in data.items()
        if (table := find_table(inner, keys, depth + 1))
    }
    if sorted(name.upper() for name in tables) == ["O", "X"]:
        return Listing([pair for table in tables.values() for pair in table.pairs])
    if len(tables) == keys.board.squares and all(map(whole_numbers, tables)):
        return _from_moves(tables)
    names = [name for name in tables if _PLAYED_BY.fullmatch(name)] or list(tables)
    if len(names) > 1:
        raise InputError(f"has several tables: {', '.join(names)[:80]}. Save one of them alone.")
    return tables[names[0]] if names else None


def _from_moves(columns: Mapping[str, Listing]) -> Listing:
    """A map of boards under each move, as pandas writes a data frame."""
    rows: dict[Any, dict[str, Any]] = {}
    for move, column in columns.items():
        for board, value in column.pairs:
            if value is not None:
                rows.setdefault(board, {})[move] = value
    return Listing(list(rows.items()))


def _from_columns(data: Mapping[Any, Any], keys: Keys) -> Listing | None:
    """Sequences of one length, such as `keys` and `values`."""
    columns = {
        name: column
        for name, column in data.items()
        if isinstance(column, list | tuple) or (isinstance(column, np.ndarray) and column.ndim)
    }
    longest = max(map(len, columns.values()), default=0)
    columns = {name: column for name, column in columns.items() if len(column) == longest}
    if len(columns) < 2 or not longest:
        return None
    return from_rows(list(columns), list(zip(*map(_as_list, columns.values()), strict=True)), keys)


def _as_list(column: Any) -> Any:
    if not isinstance(column, np.ndarray):
        return column
    return (np.char.decode(column, "latin-1") if column.dtype.kind == "S" else column).tolist()


def _from_list(data: Any, keys: Keys) -> Listing | None:
    if all(isinstance(record, Mapping) for record in data):
        header = list(dict.fromkeys(name for record in data[:_SAMPLE] for name in record))
        return from_rows(header, [[record.get(name) for name in header] for record in data], keys)
    if len(data) == 3**keys.board.squares and not _starts_with_board(data[0], keys):
        return _by_index(list(enumerate(data)), keys)
    if all(isinstance(row, list | tuple) and len(row) == len(data[0]) for row in data):
        return from_rows(None, data, keys)
    return None


def _starts_with_board(row: Any, keys: Keys) -> bool:
    if not isinstance(row, list | tuple) or not row:
        return False
    in_columns = len(row) > keys.board.squares
    return in_columns or (isinstance(row[0], str | list | tuple) and bool(keys.read(row[0])))


def _from_array(array: Any, keys: Keys) -> Listing | None:
    squares = keys.board.squares
    has_axes = array.shape[:squares] == (3,) * squares
    if array.dtype.names:
        return from_rows(array.dtype.names, array.ravel().tolist(), keys)
    if not has_axes and (len(array) != 3**squares or array[0].size > squares):
        is_rows = array.ndim == 2 and len(array) and array.shape[1] <= 2 * squares + 1
        is_rows = is_rows and from_rows(None, array[:_SAMPLE].tolist(), keys)
        return from_rows(None, array.tolist(), keys) if is_rows else None
    rows = array.reshape(3**squares, -1)
    # An array has a row for every board. One value all along it means that it was never visited.
    visited = (rows != rows[:, :1]).any(axis=1) & (rows == rows).any(axis=1)
    if rows.shape[1] != squares or not visited.any():
        visited[:] = True
    answers = (rows[visited, 0] if rows.shape[1] == 1 else rows[visited]).tolist()
    if not has_axes:
        return _by_index(list(zip(np.flatnonzero(visited).tolist(), answers, strict=True)), keys)
    boards = product("012", repeat=squares)
    return Listing(list(zip(map(",".join, compress(boards, visited)), answers, strict=True)))


def _by_index(pairs: list[tuple[Any, Any]], keys: Keys) -> Listing:
    if not keys.reading.base3:
        raise InputError(
            "has a row for each base-3 index. Add --base3 high-first if the first square is "
            "the highest digit, or --base3 low-first."
        )
    return Listing(pairs)
