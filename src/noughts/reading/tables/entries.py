"""A table's keys and values as arrays, before anything is assumed about what they mean."""

import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.game.board import Board
from noughts.reading.answers import Move, plain, rated_moves, whole
from noughts.reading.options import Answers
from noughts.reading.tables.columns import Listing
from noughts.reading.tables.keys import Key, Keys
from noughts.support.arrays import Bools, Floats, Ints
from noughts.support.errors import InputError

_STRAY_KEYS = 0.01  # the share of keys that may be something else, such as a run's settings
_A_FEW = 8


@dataclass(frozen=True)
class Entries:
    keys: list[str]  # per board: as it was written
    cells: NDArray[np.str_]  # per board and square: a symbol
    moves: list[Move]  # each distinct move, as it was written
    board: Ints  # per entry
    move: Ints  # per entry
    value: Floats  # per entry
    answers: Answers
    in_order: bool  # whether values came as lists, which need no numbering
    other_keys: list[str]  # those that are no board
    exported: bool

    @property
    def of_positions(self) -> bool:
        """Whether there is one value per position, rather than per move."""
        return self.moves == [()]

    @cached_property
    def are_learned(self) -> bool:
        """Whether the values are estimates, among which exactly 0 means never tried."""
        return len(np.unique(self.value)) > _A_FEW

    @cached_property
    def telling(self) -> Bools:
        """Per entry: whether it differs from the commonest value, which may be mere filling."""
        values, counts = np.unique(self.value, return_counts=True)
        differs: Bools = np.isfinite(self.value) & (self.value != values[counts.argmax()])
        return differs if differs.any() else ~differs


def read_entries(listing: Listing, keys: Keys) -> Entries:
    texts = [str(key) for key, _ in listing.pairs]
    read = {text: keys.read(text) for text in dict.fromkeys(texts)}
    others = [text for text, key in read.items() if key is None]
    if len(others) > max(_A_FEW, _STRAY_KEYS * len(read)):
        raise InputError(
            f"has {len(others):,} keys that are no board, such as {reprlib.repr(others[0])}. "
            "Write all boards one way and as text, or add --marks or --base3."
        )
    held = [
        (text, key, _plain(text, answer))
        for text, (_, answer) in zip(texts, listing.pairs, strict=True)
        if (key := read[text])
    ]
    kind = keys.reading.answers or listing.answers or _kind(held, keys.board)

    boards: dict[tuple[str, ...], tuple[int, str]] = {}
    moves: dict[Move, int] = {}
    found = []
    for text, key, answer in held:
        board, _ = boards.setdefault(key.cells, (len(boards), text))
        for move, value in _rated(text, key, answer, kind, keys.board):
            found.append((board, moves.setdefault(move, len(moves)), value))
    if not found:
        raise InputError("lists boards but no moves or values. Save it again after training.")
    forms = {type(answer) for _, _, answer in held if answer and isinstance(answer, list | dict)}
    if (() in moves and len(moves) > 1) or len(forms) > 1:
        raise InputError("mixes different kinds of entry. Write every board's entry the same way.")
    board_of, move_of, values = (np.array(column) for column in zip(*found, strict=True))
    return Entries(
        keys=[text for _, text in boards.values()],
        cells=np.array(list(boards)),
        moves=list(moves),
        board=board_of,
        move=move_of,
        value=values,
        answers=kind,
        in_order=kind == "values" and forms == {list},
        other_keys=others,
        exported=listing.exported,
    )


def _plain(text: str, answer: Any) -> Any:
    try:
        return plain(answer)
    except InputError as error:
        raise _bad_entry(text, error) from None


def _rated(
    text: str, key: Key, answer: Any, kind: Answers, board: Board
) -> list[tuple[Move, float]]:
    try:
        rated = rated_moves(answer, kind, board)
        if key.move and any(move for move, _ in rated):
            raise InputError("has a move in its value, and a move or whose turn it is in its key")
    except InputError as error:
        raise _bad_entry(text, error) from None
    return [(key.move, value) for _, value in rated] if key.move else rated


def _bad_entry(text: str, problem: InputError) -> InputError:
    return InputError(f"has an entry for {text[:60]!r} that {problem}. Correct it or remove it.")


def _kind(held: list[tuple[str, Key, Any]], board: Board) -> Answers:
    """Whole numbers that could all be moves are moves, and anything else is values."""
    lengths, numbers = set(), set[int]()
    for _, key, answer in held:
        found = None if key.move or isinstance(answer, dict) else whole(answer)
        if found is None:
            return "values"
        lengths.add(len(found))
        numbers.update(found)
    lengths.discard(0)
    if not numbers or lengths == {board.squares}:
        return "values"
    # -1 stands for no move, unless the table is all wins, draws and losses.
    lowest = -1 if max(numbers) > 1 else 0
    if min(numbers) < lowest or max(numbers) > board.squares:
        return "values" if lengths == {1} else "squares"
    in_pairs = all(length % 2 == 0 for length in lengths)
    return (
        "row-column" if in_pairs and max(numbers) <= max(board.rows, board.columns) else "squares"
    )
