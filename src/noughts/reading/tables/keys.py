"""The ways in which people write a board, a move, or both in one key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from noughts.game.board import Board
from noughts.reading.options import Reading

BLANKS = frozenset(["", *".-_*#?·~BEN", "NONE", "NULL", "EMPTY", "BLANK"])
_USUAL = BLANKS | {"X", "O", "-1", *map(str, range(17))}
_LONGEST_KEY = 600

_NUMPY = re.compile(r"NP\.\w+|ARRAY|TENSOR|,\s*DTYPE=[\w.]+")
_BRACKETS = re.compile(r"[][(){}]")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,:|]+)""")
_WHOLE = re.compile(r"\+?(-?\d{1,18})(?:\.0*)?")


class Key(NamedTuple):
    cells: tuple[str, ...]  # a symbol per square
    move: tuple[int, ...]  # nothing, a square, or a row and a column


@lru_cache(maxsize=4096)
def symbol(text: str) -> str:
    """One spelling for each mark, so that `x` is `X` and `1.0` is `1`."""
    text = text.strip().upper().replace("−", "-")
    whole = _WHOLE.fullmatch(text)
    return str(int(whole[1])) if whole else text


@lru_cache(maxsize=4096)
def whole_numbers(text: str) -> tuple[int, ...] | None:
    """The numbers in `4`, `(1, 1)` or `0 2 6`, or None if it holds anything else."""
    words = re.findall(r"[^][(){}\s,;:|_'\"]+", _NUMPY.sub("", text.upper()))
    found = [whole for word in words if (whole := _WHOLE.fullmatch(word))]
    return tuple(int(whole[1]) for whole in found) if len(found) == len(words) else None


@dataclass(frozen=True)
class Keys:
    """Reads the keys of one table."""

    board: Board
    reading: Reading

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return _USUAL | {symbol(mark) for mark in self.reading.marks or ()}

    def read(self, key: object) -> Key | None:
        text, squares = str(key).upper(), self.board.squares
        if len(text) > _LONGEST_KEY:
            return None
        if self.reading.base3 and (index := self._from_index(text)):
            return index
        for words in _splits(text, squares):
            cells = tuple(map(symbol, words[:squares]))
            if len(cells) == squares and self._alphabet.issuperset(cells):
                move = whole_numbers(" ".join(words[squares:]))
                if move is not None and len(move) <= 2:
                    return Key(cells, move)
        return None

    def _from_index(self, text: str) -> Key | None:
        numbers, squares = whole_numbers(text), self.board.squares
        if not numbers or len(numbers) > 3 or not 0 <= numbers[0] < 3**squares:
            return None
        digits = tuple(str(numbers[0] // 3**place % 3) for place in range(squares))
        return Key(digits if self.reading.base3 == "low-first" else digits[::-1], numbers[1:])


def _splits(text: str, squares: int) -> Iterator[list[str]]:
    """Each way to cut a key into a word per square, followed by the words of any move."""
    if len(text) == squares:
        yield list(text)
    if len(text.split()) == 1 and len(text.strip()) == squares:  # padded, not blank at its ends
        yield list(text.strip())
    bare = _BRACKETS.sub("", _NUMPY.sub("", text)).replace("\\N", "\n")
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
    joined = re.sub(r"[|/\n]", "", bare)
    for cell in ("-1|[01]", "."):
        if run := re.fullmatch(rf"((?:{cell}){{{squares}}})(\D.*|\d{{0,2}})", joined):
            yield [*re.findall(cell, run[1]), run[2].lstrip("-")]
