"""The search for forced wins: of a few moves of any kind, or of any number of threats.

A *forcing sequence* is a win in which each move threatens a line, so that the reply is forced.
"""

from typing import NamedTuple

import numpy as np

from noughts.compiled import kernel
from noughts.games.lines.bitboards import (
    NONE,
    ONE,
    Bits,
    Position,
    Record,
    Shape,
    first,
    legal_moves,
    play,
    sound_moves,
)
from noughts.games.lines.grid import MOST_SQUARES
from noughts.games.lines.position_table import hash_of
from noughts.support.arrays import Records

MOST_LOOKAHEAD = 3
FORCING = MOST_SQUARES // 2  # the lookahead of forcing sequences, since none is longer

# A turn of the attacker: its untried moves, and the replies to the first that it has yet to beat.
_FRAME = np.dtype([("position", Bits, 4), ("after", Bits, 4), ("moves", Bits), ("replies", Bits)])
_FAILURE = np.dtype([("mover", Bits), ("other", Bits), ("depth", np.int64)])
_FAILURE_BITS = 14


class Scratch(NamedTuple):
    """The arrays of one thread's searches, all with one lookahead."""

    frames: Records
    failures: Records  # some positions with no win, since threats can be made in many orders


def new_scratch() -> Scratch:
    return Scratch(np.zeros(FORCING, _FRAME), np.zeros(1 << _FAILURE_BITS, _FAILURE))


@kernel
def quickest_wins(shape: Shape, position: Position, lookahead: int, scratch: Scratch) -> Bits:
    """Return the first moves of the quickest wins with 1 to `lookahead` moves before the last."""
    wins, depth = NONE, 0
    if lookahead == FORCING and not has_win(shape, position, lookahead, scratch):
        return NONE
    while not wins and depth < lookahead:
        depth += 1
        wins = _wins(shape, position, depth, lookahead == FORCING, True, scratch)
    return wins


@kernel
def has_win(shape: Shape, position: Position, lookahead: int, scratch: Scratch) -> bool:
    """Return whether there is a win with 1 to `lookahead` moves before the last."""
    is_forcing = lookahead == FORCING
    return lookahead > 0 and _wins(shape, position, lookahead, is_forcing, False, scratch) != NONE


@kernel
def _wins(
    shape: Shape,
    position: Position,
    depth: int,
    is_forcing: bool,
    wants_all: bool,
    scratch: Scratch,
) -> Bits:
    """Search depth first, with a stack of its own, since compiled code can't call itself."""
    frames, level, wins = scratch.frames, 0, NONE
    _open(shape, frames[0], position, is_forcing or depth == 1)
    while (level or frames[0]["moves"]) and (wants_all or not wins):
        frame = frames[level]
        if frame["replies"]:
            child, level = play(shape, _read(frame["after"]), first(frame["replies"])), level + 1
            _open(shape, frames[level], child, is_forcing or depth == level + 1)
            if is_forcing and _has_failed(_failure(scratch, child), child, depth - level):
                frames[level]["moves"] = NONE
        elif frame["moves"]:
            after = play(shape, _read(frame["position"]), first(frame["moves"]))
            replies = sound_moves(shape, after)
            if replies and level + 1 < depth:
                frame["replies"] = replies
                _write(frame["after"], after)
            elif replies or not legal_moves(shape, after):
                frame["moves"] &= frame["moves"] - ONE
            else:  # the move wins, and so does each before it that has no reply left
                while level and not frame["replies"]:
                    frame, level = frames[level - 1], level - 1
                    frame["replies"] &= frame["replies"] - ONE
                if not frame["replies"]:
                    wins |= first(frame["moves"])
                    frame["moves"] &= frame["moves"] - ONE
        else:  # no move wins here, and so the one before doesn't
            if is_forcing:
                _note_failure(scratch, _read(frame["position"]), depth - level)
            frame, level = frames[level - 1], level - 1
            frame["moves"], frame["replies"] = frame["moves"] & frame["moves"] - ONE, NONE
    return wins


@kernel
def _open(shape: Shape, frame: Record, position: Position, needs_threat: bool) -> None:
    moves = sound_moves(shape, position)
    # Under gravity an old threat may be enough, and under misère threats are no help.
    if needs_threat and not (position[2] or shape.misere):
        moves &= _threatening(shape, position[0], position[1])
    frame["moves"], frame["replies"] = moves, NONE
    _write(frame["position"], position)


@kernel
def _threatening(shape: Shape, mover: Bits, other: Bits) -> Bits:
    """Return the squares on which a mark would leave a line one short."""
    found = NONE
    for i in range(len(shape.lines)):
        gaps = shape.lines[i] & ~mover
        but_one = gaps & gaps - ONE
        found |= NONE if but_one & but_one - ONE | gaps & other else gaps
    return found


@kernel
def _failure(scratch: Scratch, position: Position) -> Record:
    return scratch.failures[hash_of(position[0], position[1]) >> 64 - _FAILURE_BITS]


@kernel
def _has_failed(failure: Record, position: Position, depth: int) -> bool:
    is_same: bool = failure["mover"] == position[0] and failure["other"] == position[1]
    return is_same and failure["depth"] >= depth


@kernel
def _note_failure(scratch: Scratch, position: Position, depth: int) -> None:
    failure = _failure(scratch, position)
    if not _has_failed(failure, position, depth):
        failure["mover"], failure["other"], failure["depth"] = position[0], position[1], depth


@kernel
def _read(words: Record) -> Position:
    return words[0], words[1], words[2], words[3]


@kernel
def _write(words: Record, position: Position) -> None:
    words[0], words[1], words[2], words[3] = position
