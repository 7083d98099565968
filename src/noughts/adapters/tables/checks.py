"""Signs that even the best reading of a table is wrong, or that the table is."""

from dataclasses import replace

import numpy as np

from noughts.adapters.tables.candidate import Candidate
from noughts.adapters.tables.layouts import EXPORTED, in_columns, place
from noughts.adapters.tables.refusals import OddLayoutError
from noughts.games.lines.symmetry import canonical_positions
from noughts.support.arrays import Bools
from noughts.support.errors import InputError

_STRAY_MOVES = 0.05
_TOO_MANY_FOR_CHANCE = 30  # positions, of which no two are images of each other
_CLEARLY_MORE = 1.1


def check(table: Candidate) -> None:
    if table.reading.base3 and not fits_digit_order(table):
        other = "low-first" if table.reading.base3 == "high-first" else "high-first"
        raise InputError(f"has many values on taken squares when read so. Use --base3 {other}.")
    _check_values(table)
    if table.reading.count_from is None and not table.reading.forfeits:
        _check_legality(table)
    if table.reading.symmetry is None and not (table.entries.exported and table.layout == EXPORTED):
        _check_symmetry(table)


def illegal(table: Candidate) -> Bools:
    """Per entry: whether it is a move that can't be made on a board that is still in play."""
    position = table.placed.position
    return (position >= 0) & table.graph.playable[position] & ~table.placed.explained


def placeholders(table: Candidate) -> Bools:
    """Per entry: whether it is on a taken square only because its board lists every square."""
    entries, board = table.entries, table.graph.board
    moves = board.columns if in_columns(entries, board) else board.squares
    is_full: Bools = np.bincount(entries.board)[entries.board] == moves
    return illegal(table) & is_full


def _key(table: Candidate, faulty: Bools) -> str:
    return repr(table.entries.keys[table.entries.board[faulty.argmax()]])


def _check_values(table: Candidate) -> None:
    explained, target, value = table.placed.explained, table.placed.target, table.entries.value
    if (undefined := explained & np.isnan(value)).any():
        raise InputError(
            f"has NaN or a mark for a legal move of {_key(table, undefined)}, so no move there "
            "is best. Replace it with a number or leave it out."
        )
    last = np.zeros(target.max() + 1)
    last[target[explained]] = value[explained]
    if (clashing := explained & (last[target] != value)).any():
        raise OddLayoutError(
            f"has an entry for {_key(table, clashing)} twice, with different values. Keep one."
        )


def _check_legality(table: Candidate) -> None:
    stray = illegal(table) & ~placeholders(table)
    if not table.entries.in_order and stray.sum() > _STRAY_MOVES * table.placed.explained.sum():
        raise OddLayoutError(
            f"has {stray.sum():,} illegal moves however it is read, as for {_key(table, stray)}. "
            "Number the squares row by row. To skip those moves, add --count-from 0 or 1; "
            "if it really plays them, --faults forfeit; if they aren't moves, --answers values."
        )


def fits_digit_order(table: Candidate) -> bool:
    """Whether its boards hold about as many legal moves as they would back to front."""
    entries = table.entries
    reversed_digits = place(
        replace(entries, cells=entries.cells[:, ::-1]), table.layout, table.graph
    )
    ours, theirs = ((p.explained & entries.telling).sum() for p in (table.placed, reversed_digits))
    return bool(theirs <= _CLEARLY_MORE * ours + _TOO_MANY_FOR_CHANCE)


def _check_symmetry(table: Candidate) -> None:
    canonical = canonical_positions(table.graph)
    for counted in (table.placed.explained, table.placed.explained & table.entries.telling):
        stored = np.unique(table.placed.position[counted])
        classes = np.unique(canonical[stored])
        if len(classes) == len(stored) >= _TOO_MANY_FOR_CHANCE:
            raise InputError(
                "never has two boards that are rotations or reflections of each other. Add "
                "--symmetry if each stands for all its images, or else --no-symmetry."
            )
