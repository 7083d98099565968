"""Tables in rows and columns, from CSV or from records: which column holds what."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from noughts.adapters.answers import whole
from noughts.adapters.options import Answers
from noughts.adapters.tables.keys import Keys, resembles
from noughts.adapters.tables.refusals import OddLayoutError, check_items
from noughts.support.errors import InputError

_SAMPLE = 40  # rows enough to see what a column holds, and to get past any title
_SAMPLE_CHARACTERS = 100_000
_EXPORTED = (["board", "square", "value"], ["board", "square", "column", "value"])
_ROLES = {
    "index": r"|index|idx|id|unnamed0",
    "board": r"board|state|key|(board|state)(s|key|index|id|hash)|keys",
    "move": r"(best|chosen|optimal)?(square|move|action|cell|position)s?|a|policy",
    "row": r"r|row",
    "column": r"c|col|column",
    "value": r"[qv]|q?(val|value|score|rating|prob|probability)s?",
}


class UnnamedColumnsError(OddLayoutError):
    """Lists of one length are not rows of a table after all."""


class Listing(NamedTuple):
    """Any table, as each key with what it holds."""

    pairs: list[tuple[Any, Any]]
    answers: Answers | None = None  # where the names of columns tell
    exported: bool = False  # whether it has the header of `noughts export`
    member: str = ""  # its name, if the file holds other things too


def from_text(text: str, keys: Keys) -> Listing | None:
    """Read delimited text, with or without a title and a header."""
    start = text[:_SAMPLE_CHARACTERS]
    try:
        delimiter = max("\t;,| ", key=lambda mark: sum(_with_boards(_rows(start, mark), keys)))
        has_board = _with_boards(_rows(start, delimiter), keys)
        if not any(has_board):
            return None
        check_items(text.count(delimiter) + 2 * text.count("\n"), keys.most_items)
        rows, first = list(_rows(text, delimiter)), has_board.index(True)
    except csv.Error as error:
        raise InputError(f"is not a table in CSV ({error}). Check the file.") from None
    boards = [cell for row in rows[first:][:_SAMPLE] for cell in row if _is_board(cell, keys)]
    while (
        first
        and not keys.reading.base3
        and any(resembles(cell, boards) for cell in rows[first - 1])
    ):
        first -= 1  # that is a row with a mistyped board, and no header
    return _from_lines(rows[:first], rows[first:], keys)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return (row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if any(row))


def _with_boards(rows: Iterator[list[str]], keys: Keys) -> list[bool]:
    """Return, for each of the first rows, whether it has a board and something else."""
    return [len(row) > 1 and _has_board(row[:_SAMPLE], keys) for row in islice(rows, _SAMPLE)]


def _has_board(row: list[str], keys: Keys) -> bool:
    if keys.reading.base3:  # a header may number the moves, and those would pass for boards
        return _is_board(row[0], keys)
    squares = keys.board.squares
    runs = [row[start : start + squares] for start in (0, 1) if len(row) > start + squares]
    return any(_is_board(b, keys) for b in [*row, *(run for run in runs if len(set(run)) <= 3)])


def _is_board(cell: Any, keys: Keys) -> bool:
    return keys.read(cell) is not None


def _from_lines(above: list[list[str]], rows: list[list[str]], keys: Keys) -> Listing | None:
    if not keys.reading.base3 and len(rows[0]) > 2 * keys.board.squares + 2 and not above:
        if len(rows) < 2 or min(map(len, rows)) < 2:
            return None
        rows = [list(row) for row in zip(*rows, strict=False)]  # pandas puts boards across the top
        above, rows = rows[:1], rows[1:]
    filled = sum(map(bool, rows[0]))
    wide_enough = [row for row in above[::-1] if sum(map(bool, row)) >= max(filled - 1, 2)]
    header = max(wide_enough, key=lambda row: sum(bool(role(n)) for n in row if n), default=None)
    rows = rows[:1] + [row for row in rows[1:] if row != header and not row[0].startswith("# ")]
    width = len(header or rows[0])
    for row in rows:
        ragged = len(row) < min(width, len(rows[0])) or any(cell.strip() for cell in row[width:])
        if ragged and any(_is_board(cell, keys) for cell in [*row, row[: keys.board.squares]]):
            raise InputError(
                f"has {len(row)} cells instead of {width} in the row {','.join(row)[:60]!r}. "
                "Is it truncated?"
            )
    if len(rows[-1]) == 1 and set(rows[-1][0]) <= set("".join(row[0] for row in rows[:-1])):
        raise InputError("is truncated in its last row. Save it again.")
    return from_rows(header, [(row + [""] * width)[:width] for row in rows], keys)


def from_rows(header: Sequence[Any] | None, rows: Sequence[Any], keys: Keys) -> Listing | None:
    """Read rows of one length, each with a board in one column or in a column per square."""
    columns = list(zip(*rows, strict=True))
    names = [str(name).strip() for name in header] if header else ["?"] * len(columns)
    used = [n for n, column in enumerate(columns) if _in_use(names[n], column, keys, n == 0)]
    board = _board_columns(used, names, columns, keys)
    rest = [n for n in used if n not in board]
    if not board or not rest:
        return None
    boards = columns[board[0]] if len(board) == 1 else _joined([columns[n] for n in board])
    exported = names in _EXPORTED
    # A board that has one row names one move, whatever else the row says of it.
    moves = [n for n in rest if role(names[n]) == "move"]
    if len(moves) == 1 and not exported and keys.reading.answers not in ("values", "probabilities"):
        rest = moves if len(set(map(str, boards))) == len(boards) else rest
    answers, kind = _answers([names[n] for n in rest], [columns[n] for n in rest], keys)
    return Listing(list(zip(boards, answers, strict=True)), kind, exported)


def role(name: str) -> str | None:
    """Return what a column or a field of this name holds."""
    word = re.sub(r"[\s_:.-]", "", name.lower()) or name.strip()
    return next((held for held, names in _ROLES.items() if re.fullmatch(names, word)), None)


def _in_use(name: str, column: Sequence[Any], keys: Keys, leftmost: bool) -> bool:
    """Return whether a column is more than padding or the numbers of the rows."""
    if role(name) != "index" and name != "?":
        return True
    if all(cell == "" for cell in column):
        return False
    counts = [str(cell) for cell in column[:_SAMPLE]]
    counting = any(counts == [str(n + start) for n in range(len(counts))] for start in (0, 1))
    numbered = counting and len(counts) > 2 if name == "?" else not _holds_boards(column, keys)
    return not (leftmost and numbered) or bool(keys.reading.base3)


def _holds_boards(column: Sequence[Any], keys: Keys) -> bool:
    sample = column[:_SAMPLE]
    return 2 * sum(_is_board(cell, keys) for cell in sample) >= len(sample)


def _board_columns(used: list[int], names: list[str], columns: list[Any], keys: Keys) -> list[int]:
    for n in sorted(used, key=lambda n: role(names[n]) != "board"):
        if _holds_boards(columns[n], keys):
            return [n]
    run = [n for n in used if not role(names[n]) or len(names[n]) == 1][: keys.board.squares]
    return run if run and _holds_boards(_joined([columns[n][:_SAMPLE] for n in run]), keys) else []


def _joined(columns: Sequence[Sequence[Any]]) -> list[Any]:
    return list(zip(*columns, strict=True))


def _answers(names: list[str], columns: list[Any], keys: Keys) -> tuple[Any, Answers | None]:
    """Return what each row says about its board, from the columns that aren't the board."""
    named = {role(name): column for name, column in zip(names, columns, strict=True)}
    labels = {" ".join(re.findall(r"\d+", name)): n for n, name in enumerate(names)}
    labels.pop("", None)
    if len(labels) > 2 and ("move" not in named or keys.reading.answers == "probabilities"):
        # a column per move, in any order
        if len(labels) < sum(bool(re.search(r"\d", name)) for name in names):
            raise InputError("has two columns for one move. Keep only the values that it plays by.")
        cells = _joined([columns[n] for n in labels.values()])
        return [dict(zip(labels, row, strict=True)) for row in cells], "values"
    if len(columns) == keys.board.squares and "move" not in named:
        return _joined(columns), "values"

    moves, values = named.get("move"), named.get("value")
    if "row" in named and "column" in named:
        moves = _joined([named["row"], named["column"]])
    elif moves is None and keys.board.gravity:
        moves = named.get("column")
    unnamed = [column for name, column in zip(names, columns, strict=True) if not role(name)]
    if moves is None and values is None and len(columns) == 1:
        return columns[0], None
    if moves is None and values is None and len(columns) == 2 and _are_pairs(columns, keys):
        return _joined(columns), "row-column"
    if values is None and unnamed and len(unnamed) <= (1 if moves else 3):
        values = unnamed.pop()
    if moves is None and unnamed and len(unnamed) <= 2 and (not named.get("value") or "?" in names):
        moves, unnamed = _joined(unnamed), []
    if moves and values:
        _check_decimals(values)
        return [{str(move): value} for move, value in zip(moves, values, strict=True)], "values"
    if (moves or values) and not unnamed:
        return moves or values, "values" if values else None
    if set(names) == {"?"}:
        raise UnnamedColumnsError("has rows with a board and several more cells, and no header.")
    raise OddLayoutError(
        f"has columns that aren't clear: {', '.join(names)[:80]}. Give it a header that "
        "names the right ones board, square and value."
    )


def _are_pairs(columns: list[Any], keys: Keys) -> bool:
    """Return whether two columns hold a row and a column, and not a move and its value."""
    numbers = whole(sorted({str(cell) for column in columns for cell in column}))
    side = max(keys.board.rows, keys.board.columns)
    return bool(numbers) and all(0 <= number <= side for number in numbers or ())


def _check_decimals(values: Sequence[Any]) -> None:
    with_comma = next((v for v in values if isinstance(v, str) and "," in v), None)
    if with_comma and any(isinstance(value, str) and "." in value for value in values):
        raise InputError(
            f"has both points and commas in its numbers, as in {with_comma[:30]!r}. "
            "Save it without separators for thousands."
        )
