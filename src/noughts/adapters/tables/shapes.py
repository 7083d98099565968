"""Finding the table in maps, lists and arrays, however it was wrapped."""

import re
from collections.abc import Callable, Mapping
from itertools import compress, islice, product
from typing import Any

import numpy as np

from noughts.adapters.tables.columns import Listing, from_rows, from_text, role
from noughts.adapters.tables.keys import Keys, whole_numbers
from noughts.adapters.tables.pickles.inert import MODEL_LIBRARIES, Name, needs_its_library
from noughts.adapters.tables.refusals import OddLayoutError, check_items
from noughts.support.errors import InputError

_DEEPEST = 4
_SAMPLE = 200
_FEW_PARTS = 8
# Among several tables, the one that an agent plays by is known by its name, the surest first.
_PLAYED_BY = (
    re.compile(r"(?i)q|q?_?(table|values?)|policy"),
    re.compile(
        r"(?i)_*(q|v|(q|v|states?|action)_?(table|val(ue)?s?|dict|map|matrix|function)|estimat\w+)"
    ),
)
_BOOKKEEPING = re.compile(r"(?i)_*n|.*(visit|count|history|trace|memory|buffer|returns).*")
_SEAT = re.compile(r"[xo012-]|first|second")


def find_table(data: Any, keys: Keys, depth: int = 0) -> Listing | None:
    if isinstance(data, Name) and depth == 0:
        raise needs_its_library(data)
    if isinstance(data, str):
        return None if depth else from_text(data, keys)
    if hasattr(data, "columns") and hasattr(data, "to_csv"):  # a pandas DataFrame
        return from_text(data.to_csv(), keys)
    if isinstance(data, np.ndarray):
        return _from_array(data, keys) if data.ndim else None
    if depth > _DEEPEST or not isinstance(data, Mapping | list | tuple) or not data:
        return None
    if not isinstance(data, Mapping):
        return _from_list(data, keys, depth)
    if _has_boards(data, keys):
        return Listing(list(data.items()))
    return _from_members(data, keys, depth) if len(data) <= _SAMPLE else None


def _has_boards(data: Any, keys: Keys) -> bool:
    return isinstance(data, Mapping) and any(keys.read(key) for key in islice(data, _SAMPLE))


def _from_members(data: Mapping[Any, Any], keys: Keys, depth: int) -> Listing | None:
    """Find the table among settings and logs, such as the attributes of an agent."""
    members = {str(name): member for name, member in data.items()}
    for pattern in _PLAYED_BY:
        named = {
            n: m for n, m in members.items() if pattern.fullmatch(n) and isinstance(m, Mapping)
        }
        if listing := _one_table(named, keys, depth):
            return listing
    # Lists of boards that are shorter than a map of them are the moves of the last game.
    listed = [len(m) for n, m in members.items() if role(n) == "board" and isinstance(m, list)]
    maps = {n: m for n, m in members.items() if isinstance(m, Mapping)}
    if any(_has_boards(m, keys) and len(m) > max(listed, default=len(m)) for m in maps.values()):
        return _one_table(maps, keys, depth)
    if listing := _from_columns(data, keys) or _one_table(members, keys, depth):
        return listing
    for member in members.values():
        if isinstance(member, Name) and member.library in MODEL_LIBRARIES:
            raise needs_its_library(member)
    return None


def _one_table(members: Mapping[str, Any], keys: Keys, depth: int) -> Listing | None:
    tables = {
        name: table
        for name, inner in members.items()
        if (table := find_table(inner, keys, depth + 1))
    }
    if _are_seats(tables):
        return Listing([pair for table in tables.values() for pair in table.pairs])
    moves = keys.board.columns if keys.board.gravity else keys.board.squares
    if len(tables) == moves and all(map(whole_numbers, tables)):
        return _from_moves(tables)
    names = [name for name in tables if _PLAYED_BY[0].fullmatch(name)]
    names = names or [name for name in tables if not _BOOKKEEPING.fullmatch(name)] or list(tables)
    if len(names) > 1:
        raise OddLayoutError(
            f"has several tables: {', '.join(names)[:80]}. Save one of them alone."
        )
    if not names:
        return None
    table = tables[names[0]]
    return table._replace(member=f"{names[0]}.{table.member}".rstrip("."))


def _are_seats(tables: Mapping[str, Listing]) -> bool:
    """Return whether there is a table for each player. Double Q-learning's two share boards."""
    if len(tables) != 2:
        return False
    one, other = (name.lower() for name in tables)
    if {one, other} == {"x", "o"}:
        return True
    alike = _SEAT.sub("", one) == _SEAT.sub("", other)
    ours, theirs = ({str(key) for key, _ in table.pairs} for table in tables.values())
    return alike and ours.isdisjoint(theirs)


def _from_moves(columns: Mapping[str, Listing]) -> Listing:
    """Join a map of boards for each move, as pandas writes a data frame, into one table."""
    rows: dict[Any, dict[str, Any]] = {}
    for move, column in columns.items():
        for board, value in column.pairs:
            if value is not None:
                rows.setdefault(board, {})[move] = value
    return Listing(list(rows.items()))


def _from_columns(data: Mapping[Any, Any], keys: Keys) -> Listing | None:
    """Read sequences of one length, such as `keys` and `values`, as the columns of a table."""
    columns = {
        name: column
        for name, column in data.items()
        if isinstance(column, list | tuple) or (isinstance(column, np.ndarray) and column.ndim)
    }
    longest = max(map(len, columns.values()), default=0)
    columns = {name: column for name, column in columns.items() if len(column) == longest}
    if len(columns) < 2 or not longest:
        return None
    check_items(sum(map(_items, columns.values())), keys.most_items)
    return from_rows(list(columns), list(zip(*map(_as_list, columns.values()), strict=True)), keys)


def _items(data: Any) -> int:
    """Return how many Python objects a column would make as lists."""
    if not isinstance(data, np.ndarray):
        return len(data)
    return max(len(data), data.size * (data.dtype.itemsize if data.dtype.names else 1))


def _as_list(column: Any) -> Any:
    if not isinstance(column, np.ndarray):
        return column
    return (np.char.decode(column, "latin-1") if column.dtype.kind == "S" else column).tolist()


def _from_list(data: Any, keys: Keys, depth: int) -> Listing | None:
    parts = {str(place): part for place, part in enumerate(data[:_FEW_PARTS])}
    is_short = len(data) <= _FEW_PARTS  # such as `(table, epsilon)`, or a table for each player
    if is_short and any(_has_boards(part, keys) for part in data):
        return _one_table(parts, keys, depth)
    return _from_records(data, keys) or (_one_table(parts, keys, depth) if is_short else None)


def _from_records(data: Any, keys: Keys) -> Listing | None:
    if all(isinstance(record, Mapping) for record in data):
        header = list(dict.fromkeys(name for record in data[:_SAMPLE] for name in record))
        check_items(len(header) * len(data), keys.most_items)
        return _if_rows(header, data, keys, lambda part: [[r.get(n) for n in header] for r in part])
    if len(data) == 3**keys.board.squares and not _starts_with_board(data[0], keys):
        return _by_index(list(enumerate(data)), keys)
    if all(isinstance(row, list | tuple) and len(row) == len(data[0]) for row in data):
        return _if_rows(None, data, keys, list)
    return None


def _if_rows(header: Any, data: Any, keys: Keys, as_rows: Callable[[Any], Any]) -> Listing | None:
    """Read rows if a sample of them holds boards. A long log would take long to unpack."""
    if len(data) > _SAMPLE and not from_rows(header, as_rows(data[:_SAMPLE]), keys):
        return None
    check_items(_items(data), keys.most_items)
    return from_rows(header, as_rows(data), keys)


def _starts_with_board(row: Any, keys: Keys) -> bool:
    if not isinstance(row, list | tuple) or not row:
        return False
    in_columns = len(row) > keys.board.squares
    return in_columns or (isinstance(row[0], str | list | tuple) and bool(keys.read(row[0])))


def _from_array(array: Any, keys: Keys) -> Listing | None:
    squares = keys.board.squares
    has_axes = array.shape[:squares] == (3,) * squares
    if array.dtype.names:
        return _if_rows(array.dtype.names, array.ravel(), keys, _as_list)
    if not has_axes and (len(array) != 3**squares or array[0].size > squares):
        is_rows = array.ndim == 2 and len(array) and array.shape[1] <= 2 * squares + 1
        return _if_rows(None, array, keys, _as_list) if is_rows else None
    if not 0 < array.size <= 3**squares * squares:
        return None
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
