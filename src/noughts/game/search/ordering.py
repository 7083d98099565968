"""Which moves to try, and in what order. The order changes the time taken, never the answer."""

from noughts.compiled import kernel
from noughts.game.search.bitboards import count, empty_squares, first, playable, square_of
from noughts.game.search.shape import Bits, Record, Shape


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
def promise(shape: Shape, child: Record, move: Bits) -> int:
    """How early to try the move that leads to this node. The weights were tuned on node counts."""
    marks, blockers = child["other"] ^ move, child["mover"]
    lines = builds = blocks = 0
    for line in shape.lines_through[square_of(move)]:
        if not line:
            break
        lines += 1
        builds += (not line & blockers) << count(line & marks)
        blocks += (not line & marks) << count(line & blockers)

    empty, made = empty_squares(shape, marks | blockers | move), child["other_threats"]
    now = playable(shape, empty)
    if not shape.gravity:
        if shape.misere:
            return -builds - blocks
        needs_a_win = not child["need"]
        return builds if needs_a_win else builds + blocks + 10 * count(made)

    # The rows that the mover gets if the board fills by following up.
    own_rows = ~shape.even_rows if count(empty) & 1 else shape.even_rows
    if shape.misere:
        shuts_own_column = count(made & move >> shape.columns)
        return 2 * lines - builds - 2 * blocks + 10 * count(move & own_rows) - 20 * shuts_own_column
    return (
        4 * lines
        + 8 * builds
        + 8 * count(move & own_rows)
        + 40 * count(made & ~now)
        + 20 * count(made & ~now & own_rows)
        + 50 * count(made & now)
        + 60 * count(made & made >> shape.columns)
    )
