"""What spares the solver its search: strategies that settle a position, and the order of moves.

Each is a proof and no estimate: the other side can really play it to the end of the game.
"""

from noughts.compiled import kernel
from noughts.games.lines.bitboards import (
    NONE,
    ONE,
    Bits,
    Record,
    Shape,
    above,
    below,
    count,
    empty_squares,
    first,
    line_starts,
    playable,
    square_of,
)


@kernel
def upper_bound(shape: Shape, mover: Bits, other: Bits, dangers: Bits) -> int:
    """The most that a mover who can't win at once can get: 1 if nothing more is known."""
    empty = empty_squares(shape, mover | other)
    if shape.gravity:
        return _against_following_up(shape, mover, other, empty, dangers)
    return 0 if not shape.misere and _can_be_blocked(shape, mover, other) else 1


@kernel
def _against_following_up(
    shape: Shape, mover: Bits, other: Bits, empty: Bits, dangers: Bits
) -> int:
    """The other side answers each move on top of it (Allis's claimeven).

    That gives it every second square of each column, up to the top one. A column with an odd
    number of empty squares has one to spare at the bottom. It answers one spare square with
    another, so either side may get them, and they must be even in number.

    Where it has a threat on a row that would go to the mover (an odd threat), it pairs the
    squares from the threat down instead. That column never fills, as the threat ends the game.
    """
    now = playable(shape, empty)
    odd_threats = NONE if shape.misere else dangers & ~shape.even_rows & ~now
    odd_threats &= ~above(shape, odd_threats)
    if (count(empty) + count(odd_threats)) & 1:
        if not odd_threats:
            return 1
        odd_threats ^= first(odd_threats)
    answers = empty & (shape.even_rows ^ (odd_threats | below(shape, odd_threats)))
    spare = answers & now

    # The mover wins only by a line within `hoped`, and loses by one within `feared`.
    if shape.misere:
        hoped, feared = other | answers, mover | empty & ~answers
    else:
        hoped, feared = mover | empty & ~answers | spare, other | answers & ~spare
    hoped &= ~above(shape, dangers & feared)
    a, b, c, d = line_starts(shape, hoped)
    sure_a, sure_b, sure_c, sure_d = line_starts(shape, feared)
    if not sure_a | sure_b | sure_c | sure_d:
        return 1 if a | b | c | d else 0
    # A line straight above another is completed after it (Allis's aftereven).
    in_time = a & ~above(shape, sure_a) | b & ~above(shape, sure_b)
    in_time |= c & ~above(shape, sure_c) | d & ~above(shape, sure_d)
    return 1 if in_time else -1


@kernel
def _can_be_blocked(shape: Shape, mover: Bits, other: Bits) -> bool:
    """The Erdős–Selfridge theorem: let an open line that lacks n marks weigh 2^-n.

    If the mover's weigh less than a half in all, the other side stops every one of them by
    always taking the heaviest square.
    """
    room = ONE << shape.line - 1
    for line in shape.lines:
        if not line & other:
            weight = ONE << count(line & mover)
            if weight >= room:
                return False
            room -= weight
    return True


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
