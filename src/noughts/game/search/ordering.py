"""Which moves to try, and in what order. The order changes the time taken, never the answer."""

from noughts.compiled import kernel
from noughts.game.search.bitboards import count, empty_squares, first, playable, square_of
from noughts.game.search.shape import Bits, Shape


@kernel
def undominated(shape: Shape, mover: Bits, other: Bits, moves: Bits) -> Bits:
    """The moves, less those that another is sure to match. For boards without gravity.

    If every open line through one square also goes through a second, the second is as good
    a move or better. Under misère the first is.
    """
    unseen = moves
    while unseen:
        move = first(unseen)
        rivals = moves ^ move
        for line in shape.lines_through[square_of(move)]:
            if not line or not rivals:
                break
            if not (line & mover and line & other):
                rivals &= line
        if rivals:
            moves ^= rivals if shape.misere else move
        unseen = (unseen ^ move) & moves
    return moves


@kernel
def promise(shape: Shape, mover: Bits, other: Bits, move: Bits, made: Bits, need: int) -> int:
    """How early to try a move, after which the other side has the dangers `made`.

    The weights were tuned on the number of nodes.
    """
    ours = theirs = lines = 0
    for line in shape.lines_through[square_of(move)]:
        if not line:
            break
        lines += 1
        ours += (not line & other) << count(line & mover)
        theirs += (not line & mover) << count(line & other)
    if shape.misere:
        return -ours - theirs
    if not shape.gravity:
        return 2 * ours + (theirs if need else 3 * theirs)
    empty = empty_squares(shape, mover | other | move)
    now = playable(shape, empty)
    # The rows that the mover gets if the board fills by following up.
    own_rows = ~shape.even_rows if count(empty) & 1 else shape.even_rows
    return (
        4 * lines
        + 8 * ours
        + 20 * count(move & own_rows)
        + 40 * count(made & ~now)
        + 20 * count(made & ~now & own_rows)
        + 50 * count(made & now)
    )
