"""One position at a time, for compiled code: making a move, and the wins and losses close by."""

from collections.abc import Callable
from typing import TypeAlias

from noughts.compiled import kernel
from noughts.games.lines.bitboards import (
    NONE,
    Bits,
    Shape,
    count,
    empty_squares,
    first,
    playable,
    safe_moves,
    square_of,
    threats,
)

# The marks of the side to move, those of the other side, and then the squares on which each would
# complete a line. The game is not over, unless the board is full.
Position: TypeAlias = tuple[Bits, Bits, Bits, Bits]

MOST_LOOKAHEAD = 3


@kernel
def position_of(shape: Shape, mover: Bits, other: Bits) -> Position:
    empty = empty_squares(shape, mover | other)
    return mover, other, threats(shape.lines, mover) & empty, threats(shape.lines, other) & empty


@kernel
def position_from_marks(shape: Shape, x: Bits, o: Bits) -> Position:
    return position_of(shape, x, o) if count(x) == count(o) else position_of(shape, o, x)


@kernel
def play(shape: Shape, position: Position, move: Bits) -> Position:
    mover, other, mover_threats, other_threats = position
    made = threats(shape.lines_through[square_of(move)], mover | move)
    empty = empty_squares(shape, mover | other | move)
    return other, mover | move, other_threats & empty, (mover_threats | made) & empty


@kernel
def legal_moves(shape: Shape, position: Position) -> Bits:
    return playable(shape, empty_squares(shape, position[0] | position[1]))


@kernel
def completing_moves(shape: Shape, position: Position) -> Bits:
    """Those that end the game with a line."""
    return position[2] & legal_moves(shape, position)


@kernel
def winning_moves(shape: Shape, position: Position) -> Bits:
    return NONE if shape.misere else completing_moves(shape, position)


@kernel
def ending(shape: Shape, position: Position, move: Bits) -> tuple[bool, int]:
    """Whether a move ends the game, and the result for the side that makes it."""
    if move & position[2]:
        return True, -1 if shape.misere else 1
    return (position[0] | position[1] | move) == shape.everywhere, 0


@kernel
def sound_moves(shape: Shape, position: Position) -> Bits:
    """Those that don't lose at once, for a mover who can't win at once."""
    mover, other, mover_threats, other_threats = position
    dangers = mover_threats if shape.misere else other_threats
    return safe_moves(shape, empty_squares(shape, mover | other), dangers)


@kernel
def forced_wins(shape: Shape, position: Position, lookahead: int) -> Bits:
    """The first moves of the quickest wins that need 1 to `lookahead` moves before the last."""
    wins = _wins_in_one(shape, position, True) if lookahead > 0 else NONE
    if not wins and lookahead > 1:
        wins = _wins_in_two(shape, position, True)
    if not wins and lookahead > 2:
        wins = _wins_in_three(shape, position, True)
    return wins


# Compiled code can't call itself, so each depth has a function of its own.


@kernel
def _wins_in_none(shape: Shape, position: Position, wants_all: bool) -> Bits:
    return NONE  # a sound reply has left no win at once


@kernel
def _wins_in_one(shape: Shape, position: Position, wants_all: bool) -> Bits:
    return _wins(shape, position, wants_all, _wins_in_none)


@kernel
def _wins_in_two(shape: Shape, position: Position, wants_all: bool) -> Bits:
    return _wins(shape, position, wants_all, _wins_in_one)


@kernel
def _wins_in_three(shape: Shape, position: Position, wants_all: bool) -> Bits:
    return _wins(shape, position, wants_all, _wins_in_two)


@kernel
def _wins(
    shape: Shape,
    position: Position,
    wants_all: bool,
    sooner: Callable[[Shape, Position, bool], Bits],
) -> Bits:
    """The moves after which every sound reply leaves a win that `sooner` finds."""
    wins, moves = NONE, sound_moves(shape, position)
    while moves and (wants_all or not wins):
        move = first(moves)
        moves ^= move
        after = play(shape, position, move)
        replies = sound_moves(shape, after)
        while replies and sooner(shape, play(shape, after, first(replies)), False):
            replies ^= first(replies)
        if not replies and legal_moves(shape, after):
            wins |= move
    return wins
