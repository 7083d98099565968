"""A table's keys and values as arrays, before anything is assumed about what they mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from noughts.adapters.answers import Move, plain, rated_moves, whole
from noughts.adapters.options import Answers
from noughts.adapters.tables.columns import Listing, role
from noughts.adapters.tables.keys import Key, Keys, resembles
from noughts.adapters.tables.refusals import OddLayoutError, shown
from noughts.games.lines.board import Board
from noughts.support.arrays import Bools, Floats, Ints
from noughts.support.errors import InputError

_STRAY_KEYS = 0.01  # the share of keys that may be something else, such as a run's settings
_A_FEW = 8


class _Held(NamedTuple):
    text: str  # the key as it was written
    key: Key
    answer: Any


@dataclass(frozen=True)
class Entries:
    keys: list[str]  # per board: as it was written
    cells: NDArray[np.str_]  # per board and square: a symbol
    movers: NDArray[np.str_]  # per board: whose turn its key says it is, if it does
    moves: list[Move]  # each distinct move, as it was written
    board: Ints  # per entry
    move: Ints  # per entry
    value: Floats  # per entry
    answers: Answers
    in_order: bool  # whether values came as lists, which need no numbering
    other_keys: list[str]  # those that are no board
    exported: bool
    member: str  # the table's name in the file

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
    held, others = _held(listing, keys)
    held, option = _with_numbered_movers(held, keys.board), keys.reading.answers
    if not (option or listing.answers):
        held = _without_scores(held, keys.board)
    kind = "values" if option == "probabilities" else option or listing.answers
    kind = kind or _kind(held, keys.board)

    boards: dict[tuple[tuple[str, ...], str], tuple[int, str]] = {}
    moves: dict[Move, int] = {}
    found = []
    for one in held:
        board, _ = boards.setdefault((one.key.cells, one.key.mover), (len(boards), one.text))
        for move, value in _rated(one, kind, keys.board):
            found.append((board, moves.setdefault(move, len(moves)), value))
    if not found:
        raise InputError("lists boards but no moves or values. Save it again after training.")
    forms = {type(one.answer) for one in held if one.answer and isinstance(one.answer, list | dict)}
    if (() in moves and len(moves) > 1) or len(forms) > 1:
        raise OddLayoutError("mixes different kinds of entry. Write them all the same way.")
    board_of, move_of, values = (np.array(column) for column in zip(*found, strict=True))
    in_order = kind == "values" and forms == {list}
    one_move_each = () not in moves and not in_order and np.bincount(board_of).max() == 1
    if kind == "values" and one_move_each and len(found) > 1 and not (option or listing.exported):
        # A table that names one move for each board means that move, whatever its value.
        kind, values = "squares", np.ones(len(values))
    return Entries(
        keys=[text for _, text in boards.values()],
        cells=np.array([cells for cells, _ in boards]),
        movers=np.array([mover for _, mover in boards]),
        moves=list(moves),
        board=board_of,
        move=move_of,
        value=values,
        answers=kind,
        in_order=in_order,
        other_keys=others,
        exported=listing.exported,
        member=listing.member,
    )


def _held(listing: Listing, keys: Keys) -> tuple[list[_Held], list[str]]:
    """Return what each board holds, and the keys that are no board."""
    texts = [str(key) for key, _ in listing.pairs]
    distinct = dict.fromkeys(texts)
    read, others = {}, []
    for text in distinct:
        if key := keys.read(text):
            read[text] = key
            continue
        others.append(text)
        if len(others) > max(_A_FEW, _STRAY_KEYS * len(distinct)):
            raise OddLayoutError(
                f"has many keys that are no board, such as {shown(others[0])}. Write all boards "
                "one way, or add --board for another size, --marks or --base3."
            )
    if len({bool(key.mover) for key in read.values()}) > 1:
        longer = next(text for text, key in read.items() if key.mover)
        raise OddLayoutError(
            f"has more than {keys.board.squares} squares in keys such as {shown(longer)}. "
            "Leave out any that is only padding, or add --board."
        )
    held = []
    for text, (_, answer) in zip(texts, listing.pairs, strict=True):
        if text not in read and (resembles(text, read) or _rates_moves(answer, keys.board)):
            raise InputError(
                f"has an entry whose board can't be read, so it may hide a move: {shown(text)}: "
                f"{shown(answer)}. Correct that board, or remove the entry."
            )
        try:
            held += [_Held(text, read[text], _from_record(plain(answer)))] if text in read else []
        except InputError as error:
            raise _bad_entry(text, answer, error) from None
    return held, others


def _rates_moves(answer: Any, board: Board) -> bool:
    try:
        rated = rated_moves(plain(answer), "values", board)
    except InputError:
        return False
    return (
        isinstance(answer, Mapping)
        and bool(rated)
        and all(move and max(move) <= board.squares for move, _ in rated)
    )


def _from_record(answer: Any) -> Any:
    """Return the move or the values in an entry such as `{"move": 4, "score": 1}`."""
    if not isinstance(answer, dict) or not answer or whole(next(iter(answer))):
        return answer
    fields = {role(str(name)): field for name, field in answer.items()}
    move, value = fields.get("move"), fields.get("value")
    if "row" in fields and "column" in fields:
        return [fields["row"], fields["column"]]
    if isinstance(move, list) and isinstance(value, list) and len(move) == len(value):
        return dict(zip(map(str, move), value, strict=True))
    if "move" in fields:
        return move
    # A lone number beside others may be a total, which is played by only after dividing.
    return value if isinstance(value, list | dict) or list(fields) == ["value"] else answer


def _with_numbered_movers(held: list[_Held], board: Board) -> list[_Held]:
    """Take the first number beside each board for its mover, if it is only ever one of two."""
    firsts = {one.key.move[:1] for one in held}
    if not held or () in firsts or not any(firsts <= {(1,), (other,)} for other in (-1, 0, 2)):
        return held
    could_be_rows = board.rows <= 2 and len(held[0].key.move) == 2
    could_be_moves = (-1,) not in firsts and (len(held) < 3 * _A_FEW or board.columns <= 2)
    if could_be_rows or (could_be_moves and not isinstance(held[0].answer, list | dict)):
        return held
    return [
        _Held(text, Key(key.cells, key.move[1:], str(key.move[0])), answer)
        for text, key, answer in held
    ]


def _without_scores(held: list[_Held], board: Board) -> list[_Held]:
    """Keep only the moves, where each comes with a score, as a search returns them."""
    if not all(isinstance(one.answer, list) and len(one.answer) == 2 for one in held):
        return held
    are_moves = [_are_moves([one.answer[side] for one in held], board) for side in (0, 1)]
    if sum(are_moves) != 1:
        return held
    return [one._replace(answer=one.answer[are_moves.index(True)]) for one in held]


def _are_moves(answers: list[Any], board: Board) -> bool:
    """Return whether the answers are moves: too varied to be rows, columns or results."""
    written = set(map(whole, answers))
    moves = [move for move in written if move and min(move) >= 0]
    in_range = all(-1 <= min(m) <= max(m) <= board.squares for m in written if m)
    return None not in written and in_range and len(moves) > max(board.rows, board.columns)


def _rated(held: _Held, kind: Answers, board: Board) -> list[tuple[Move, float]]:
    text, key, answer = held
    try:
        rated = rated_moves(answer, kind, board)
        if len(key.move) > 2 or (key.move and any(move for move, _ in rated)):
            raise InputError(
                "has more numbers in its key than fit a board (see --board) and a move"
            )
    except InputError as error:
        raise _bad_entry(text, answer, error) from None
    return [(key.move, value) for _, value in rated] if key.move else rated


def _bad_entry(text: str, answer: Any, problem: InputError) -> InputError:
    return OddLayoutError(f"has an entry that {problem}. It is {shown(text)}: {shown(answer)}.")


def _kind(held: list[_Held], board: Board) -> Answers:
    """Whole numbers that could all be moves are moves, and anything else is values."""
    lengths, numbers = set(), set[int]()
    for _, key, answer in held:
        found = None if key.move or isinstance(answer, dict) else whole(answer)
        if found is None:
            return "values"
        lengths.add(len(found))
        numbers.update(found)
    lengths.discard(0)
    if not numbers or lengths in ({board.squares}, {board.columns * board.gravity}):
        return "values"
    # -1 stands for no move, unless the table is all wins, draws and losses.
    lowest = -1 if max(numbers) > 1 else 0
    if min(numbers) < lowest or max(numbers) > board.squares:
        return "values" if lengths == {1} else "squares"
    in_pairs = all(length % 2 == 0 for length in lengths)
    return (
        "row-column" if in_pairs and max(numbers) <= max(board.rows, board.columns) else "squares"
    )
