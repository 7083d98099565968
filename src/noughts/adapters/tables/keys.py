"""The ways in which people write a board, a move, or both in one key."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from noughts.adapters.options import Reading
from noughts.adapters.tables.refusals import ITEMS
from noughts.games.lines.board import Board

BLANKS = frozenset(["", *".-_*#?·~BEN", "NONE", "NULL", "NAN", "EMPTY", "BLANK"])
_USUAL = BLANKS | {"X", "O", "-1", *map(str, range(17))}
_LONGEST_KEY = 600

_NUMPY = re.compile(r"NP\.\w+|ARRAY|TENSOR|,\s*DTYPE=[\w.]+")
_BRACKETS = re.compile(r"[][(){}]")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,:|]+)""")
_WHOLE = re.compile(r"\+?(-?\d{1,18})(?:\.0*)?")
_BYTES = re.compile(r"""\bb('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_MOVER = re.compile(r"[\s_-]*(?<![A-Z])(X|O|TRUE|FALSE)(?![A-Z])[\s_-]*")
# A mover or a move that comes before the board, as in `(1, (0, 0, ...))` or `X:X...O....`.
_BOARD_LAST = re.compile(
    r"""[(\[]('[XO]'|-?\d+|\(\d+, ?\d+\)), ?([(\[].*|'[^']{6,}'.*)"""
    r"""|([XO])[:|]([^:|]*(?:[:|].{1,6})?)""",
    re.S,
)


class Key(NamedTuple):
    cells: tuple[str, ...]  # a symbol per square
    move: tuple[int, ...]  # nothing, a square, or a row and a column, perhaps after a mover
    mover: str = ""  # whose turn the key says it is


@lru_cache(maxsize=4096)
def symbol(text: str) -> str:
    """Return one spelling for each mark, so that `x` is `X` and `1.0` is `1`."""
    text = text.strip().upper().replace("−", "-")
    whole = _WHOLE.fullmatch(text)
    return str(int(whole[1])) if whole else text


@lru_cache(maxsize=4096)
def whole_numbers(text: str) -> tuple[int, ...] | None:
    """Return the numbers in `4`, `(1, 1)` or `0 2 6`, or None if the text holds anything else."""
    words = re.findall(r"[^][(){}\s,;:|_'\"]+", _NUMPY.sub("", text.upper()))
    found = [whole for word in words if (whole := _WHOLE.fullmatch(word))]
    return tuple(int(whole[1]) for whole in found) if len(found) == len(words) else None


@dataclass(frozen=True)
class Keys:
    """Reads the keys of one table."""

    board: Board
    reading: Reading
    most_items: int = ITEMS

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return _USUAL | {symbol(mark) for mark in self.reading.marks or ()}

    def read(self, key: object) -> Key | None:
        text = str(key)
        if len(text) > _LONGEST_KEY:
            return None
        if "\0" in text:  # Python 2 had one type for text and bytes
            text = repr(text.encode("latin-1", "replace"))
        if "\\x" in text:
            text = _BYTES.sub(lambda found: _from_bytes(found[0], self.board.squares), text)
        text = _NUMPY.sub("", text.upper())
        if self.reading.base3 and (index := self._from_index(text)):
            return index
        if (parts := _BOARD_LAST.fullmatch(text)) and (
            found := self._split(parts[2] or parts[4] or "")
        ):
            before = _key(found.cells, (parts[1] or parts[3]).strip("'"))
            return before and Key(
                found.cells, before.move + found.move, before.mover or found.mover
            )
        return self._split(text)

    def _split(self, text: str) -> Key | None:
        squares = self.board.squares
        for words in _splits(text, squares):
            cells = tuple(map(symbol, words[:squares])) if len(words) >= squares else ()
            if (
                cells
                and self._alphabet.issuperset(cells)
                and (key := _key(cells, " ".join(words[squares:])))
            ):
                return key
        return None

    def _from_index(self, text: str) -> Key | None:
        numbers, squares = whole_numbers(text), self.board.squares
        if not numbers or len(numbers) > 3 or not 0 <= numbers[0] < 3**squares:
            return None
        digits = tuple(str(numbers[0] // 3**place % 3) for place in range(squares))
        return Key(digits if self.reading.base3 == "low-first" else digits[::-1], numbers[1:])


def resembles(text: str, boards: Collection[str]) -> bool:
    """Return whether some text could be one more of these boards, mistyped."""
    used = set("".join(boards).upper())
    strange = sum(character not in used for character in text.upper())
    return (
        bool(boards) and strange <= 2 and 3 * len(text) >= 2 * min(map(len, boards)) > 6 * strange
    )


def _key(cells: tuple[str, ...], rest: str) -> Key | None:
    """Return a board with what stands beside it, if that is no more than a mover and a move."""
    mover = _MOVER.search(rest)
    move = whole_numbers(_MOVER.sub(" ", rest, count=1) if mover else rest)
    return None if move is None or len(move) > 3 else Key(cells, move, mover[1] if mover else "")


def _from_bytes(literal: str, squares: int) -> str:
    """Return the cells of an array's `tobytes()`, which are small numbers or else characters."""
    with suppress(ValueError, SyntaxError, TypeError):
        data = ast.literal_eval(literal)
        width = len(data) // squares
        cells = np.frombuffer(data, f"<i{width}").reshape(squares).tolist()
        if max(map(abs, cells)) >= 128:
            return str(np.frombuffer(data, f"<f{width}").tolist())
        return str([chr(cell) if cell >= ord(" ") else cell for cell in cells])
    return literal


def _splits(text: str, squares: int) -> Iterator[list[str]]:
    """Yield each way to cut a key into a word per square, followed by the words of any move."""
    if len(text) == squares:
        yield list(text)
    ends_in_move = text[squares : squares + 1] in "-_" and text[squares + 1 :].isdigit()
    if len(text.split()) == 1 and len(text.strip()) == squares and not ends_in_move:
        yield list(text.strip())  # padded, not blank at its ends
    bare = _BRACKETS.sub("", text).replace("\\N", "\n")
    if "'" in bare or '"' in bare:
        words = ["".join(groups) for groups in _WORD.findall(bare)]
        yield words
        if words and words[0] != text:  # the board may be one quoted string, or one for each row
            for inner in _splits(words[0], squares):
                yield [] if any(inner[squares:]) else inner[:squares] + words[1:]
            yield [cell for word in words for cell in word]
        return
    yield re.split(r"[,;|/:\n]", bare)
    yield re.findall(r"[^\s,:|]+", bare)
    rows = bare.split()
    if len(rows) > 1 and len(rows) * len(rows[0]) == squares and len(set(map(len, rows))) == 1:
        yield list("".join(rows))
    joined = re.sub(r"[|/\n]", "", bare)
    for cell in ("-1|[01]", "."):
        if run := re.fullmatch(rf"((?:{cell}){{{squares}}})(\D.*|\d{{0,2}})", joined):
            yield [*re.findall(cell, run[1]), run[2].lstrip("-")]
