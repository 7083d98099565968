"""The search: can the mover get a result of `need` or more, where 0 is a draw and 1 a win?

It can if some move leaves the other side short of `1 - need`. This is alpha-beta with a null
window. It keeps its own stack, so that it can pause at any node and go on later.
"""

import numpy as np

from noughts.compiled import kernel
from noughts.games.lines.bitboards import (
    NONE,
    Bits,
    Record,
    Shape,
    count,
    empty_squares,
    first,
    on_lines,
    playable,
    safe_moves,
    square_of,
    threats,
)
from noughts.games.lines.pruning import promise, undominated, upper_bound
from noughts.games.lines.transpositions import key_of, recall, remember
from noughts.support.arrays import Records

# A position to solve. The search narrows `low` and `high`, its value's bounds, until they meet.
TASK = np.dtype([("mover", Bits), ("other", Bits), ("low", np.int64), ("high", np.int64)])
# The stack holds the line of play, and under each of its nodes the siblings not yet tried.
NODE = np.dtype(
    [(name, Bits) for name in ("mover", "other", "mover_threats", "other_threats")]
    + [("moves", Bits)]  # those that don't lose at once
    + [("key", Bits), ("stirred", Bits)]  # zeros, if the node isn't worth a place in the table
    + [("opened_at", np.int64)]  # the count of nodes then, or zero if it has yet to be opened
    + [("promise", np.int32), ("parent", np.int16), ("need", np.int16)]
)
PROGRESS = np.dtype([(name, np.int64) for name in ("task", "height", "nodes", "give_up_at")])


@kernel
def advance(
    shape: Shape,
    stack: Records,
    tasks: Records,
    progress: Records,
    budget: int,
    table: Records,
    pause_at: int,
) -> None:
    """Work on the tasks, giving each `budget` nodes, until `pause_at` nodes in all."""
    state, root = progress[0], stack[0]
    while state["task"] < len(tasks) and state["nodes"] < pause_at:
        task = tasks[state["task"]]
        if not state["give_up_at"]:
            state["give_up_at"] = state["nodes"] + budget
            state["nodes"] += 1
            _start(shape, task, root)
        if task["low"] == task["high"] or state["nodes"] >= state["give_up_at"]:
            state["task"], state["height"], state["give_up_at"] = state["task"] + 1, 0, 0
            continue
        if not state["height"]:
            # It is cheapest to begin with whether X wins.
            o_to_move = count(root["mover"] | root["other"]) & 1
            root["need"] = task["low"] + 1 if o_to_move else task["high"]
            root["opened_at"], state["height"] = 0, 1

        node = stack[state["height"] - 1]
        reached = False  # if it is open and back on top, none of its moves was good enough
        if not node["opened_at"]:
            state["nodes"] += 1
            node["opened_at"] = state["nodes"]
            reached, missed = recall(table, node["key"], node["stirred"], node["need"])
            if not (reached or missed):
                reached = _open(shape, table, stack, state)
                if not reached:
                    continue
        reached = _close(table, stack, state, reached)
        if not state["height"] and reached:
            task["low"] = root["need"]
        elif not state["height"]:
            task["high"] = root["need"] - 1


@kernel
def _start(shape: Shape, task: Record, root: Record) -> None:
    """Settle what the search never meets: a finished game, or a mover who can win at once."""
    mover, other = task["mover"], task["other"]
    empty = empty_squares(shape, mover | other)
    root["mover"], root["mover_threats"] = mover, threats(shape.lines, mover) & empty
    root["other"], root["other_threats"] = other, threats(shape.lines, other) & empty
    root["moves"] = safe_moves(shape, empty, _dangers(shape, root))
    root["key"], root["stirred"], root["parent"] = NONE, NONE, -1
    if on_lines(shape, other):
        value = 1 if shape.misere else -1
    elif not empty:
        value = 0
    elif not shape.misere and root["mover_threats"] & playable(shape, empty):
        value = 1
    else:
        return
    task["low"] = task["high"] = min(max(value, task["low"]), task["high"])


@kernel
def _dangers(shape: Shape, node: Record) -> Bits:
    return Bits(node["mover_threats"] if shape.misere else node["other_threats"])


@kernel
def _play(shape: Shape, node: Record, move: Bits, child: Record) -> None:
    moved = node["mover"] | move
    empty = empty_squares(shape, moved | node["other"])
    made = threats(shape.lines_through[square_of(move)], moved)
    child["mover"], child["mover_threats"] = node["other"], node["other_threats"] & empty
    child["other"], child["other_threats"] = moved, (node["mover_threats"] | made) & empty
    child["moves"] = safe_moves(shape, empty, _dangers(shape, child))
    child["need"], child["opened_at"] = 1 - node["need"], 0
    child["key"] = child["stirred"] = NONE


@kernel
def _open(shape: Shape, table: Records, stack: Records, state: Record) -> bool:
    """Whether the top node plainly gets what it needs. If not, stack the moves that might."""
    start = stop = state["height"]
    node = stack[start - 1]
    mover, other, need, moves = node["mover"], node["other"], node["need"], node["moves"]
    empty = empty_squares(shape, mover | other)
    if empty == moves == first(empty):  # the last move, and it draws
        return not need
    if not shape.gravity:
        moves = undominated(shape, mover, other, moves)

    # The cheapest ways to an answer come first: cut-offs, then the table, and only then search.
    while moves:
        child, move = stack[stop], first(moves)
        moves ^= move
        _play(shape, node, move, child)
        dangers = _dangers(shape, child)
        if not child["moves"] or -upper_bound(shape, other, mover | move, dangers) >= need:
            return True
        stop += 1

    # One side or the other is trying to win, and that takes a line.
    own_lines, wants_a_line = on_lines(shape, mover | empty), bool(need) != shape.misere
    if wants_a_line and not own_lines:
        return not need
    for i in range(start, stop):
        child, left = stack[i], empty & ~stack[i]["other"]
        if child["moves"] != first(child["moves"]):  # a forced move is as quick to play again
            other_lines = on_lines(shape, other | left)
            if not (need or wants_a_line or other_lines):
                return True
            child["key"], child["stirred"] = key_of(shape, left, other_lines, own_lines)
    for i in range(start, stop):
        if recall(table, stack[i]["key"], stack[i]["stirred"], 1 - need)[1]:
            return True

    for i in range(start, stop):
        child = stack[i]
        child["parent"] = start - 1
        if stop - start > 1:
            child["promise"] = promise(shape, child, child["other"] ^ mover)
            _sort_in(stack, start, i)
    state["height"] = stop
    return False


@kernel
def _close(table: Records, stack: Records, state: Record, reached: bool) -> bool:
    """Take the top node off, and its parent too if that is settled. Gives the last one's answer."""
    top = state["height"] - 1
    while True:
        node = stack[top]
        if node["key"]:
            nodes = state["nodes"] - node["opened_at"]
            remember(table, node["key"], node["stirred"], node["need"], reached, nodes)
        if reached or node["parent"] < 0:
            state["height"] = top
            return reached
        top, reached = node["parent"], True


@kernel
def _sort_in(stack: Records, start: int, last: int) -> None:
    """Sink a node among its siblings, so that the most promising one is on top."""
    spare = len(stack) - 1
    stack[spare] = stack[last]
    place = last
    while place > start and stack[place - 1]["promise"] > stack[spare]["promise"]:
        stack[place] = stack[place - 1]
        place -= 1
    stack[place] = stack[spare]
