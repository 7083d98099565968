"""The search: can the mover get a result of `need` or more, where 0 is a draw and 1 a win?

It can if some move leaves the other side short of `1 - need`. This is alpha-beta with a null
window. It keeps its own stack, so that it can pause at any node and go on later.
"""

import numpy as np

from noughts.compiled import kernel
from noughts.game.search.bitboards import (
    count,
    dangers_to,
    empty_squares,
    first,
    on_lines,
    playable,
    safe_moves,
    threats,
)
from noughts.game.search.cutoffs import upper_bound
from noughts.game.search.ordering import promise, undominated
from noughts.game.search.shape import Bits, Shape
from noughts.game.search.table import key_of, recall, remember
from noughts.support.arrays import Records

# A position to solve. The search narrows `low` and `high`, its value's bounds, until they meet.
TASK = np.dtype([("mover", Bits), ("other", Bits), ("low", np.int64), ("high", np.int64)])
# The stack holds the line of play, and under each of its nodes the siblings not yet tried.
NODE = np.dtype(
    [(name, Bits) for name in ("mover", "other", "dangers", "key", "stirred")]
    + [(name, np.int32) for name in ("need", "parent", "promise", "is_open")]
    + [("opened_at", np.int64)]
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
    state = progress[0]
    while state["task"] < len(tasks) and state["nodes"] < pause_at:
        task = tasks[state["task"]]
        if not state["height"]:
            state["give_up_at"] = state["nodes"] + budget
            state["nodes"] += 1
            _settle_at_a_glance(shape, task)
            _ask(shape, task, stack, state)
        stop_at = min(pause_at, state["give_up_at"])
        while task["low"] < task["high"] and state["nodes"] < stop_at:
            reached = _step(shape, table, stack, state)
            if not state["height"]:
                if reached:
                    task["low"] = stack[0]["need"]
                else:
                    task["high"] = stack[0]["need"] - 1
                _ask(shape, task, stack, state)
        if task["low"] == task["high"] or state["nodes"] >= state["give_up_at"]:
            state["task"] += 1
            state["height"] = 0


@kernel
def _settle_at_a_glance(shape: Shape, task: Records) -> None:
    """The search itself never meets a finished game, or a mover who can win at once."""
    empty = empty_squares(shape, task["mover"] | task["other"])
    if on_lines(shape, task["other"]):
        value = 1 if shape.misere else -1
    elif not empty:
        value = 0
    elif not shape.misere and threats(shape, task["mover"], playable(shape, empty)):
        value = 1
    else:
        return
    task["low"] = task["high"] = min(max(value, task["low"]), task["high"])


@kernel
def _ask(shape: Shape, task: Records, stack: Records, state: Records) -> None:
    """Put the next question on the stack. It is cheapest to begin with whether X wins."""
    mover, other, root = task["mover"], task["other"], stack[0]
    root["mover"], root["other"], root["dangers"] = mover, other, dangers_to(shape, mover, other)
    root["key"], root["stirred"] = key_of(shape, mover, other)
    root["need"] = task["low"] + 1 if count(mover | other) & 1 else task["high"]
    root["parent"], root["is_open"] = -1, False
    state["height"] = 1


@kernel
def _step(shape: Shape, table: Records, stack: Records, state: Records) -> bool:
    """Open or close the top node. If that empties the stack, this is the root's answer."""
    top = state["height"] - 1
    node = stack[top]
    if node["is_open"]:  # and back on top, so none of its moves was good enough
        reached = False
    else:
        node["is_open"], node["opened_at"] = True, state["nodes"]
        state["nodes"] += 1
        reached, missed = recall(table, node["key"], node["stirred"], node["need"])
        if not (reached or missed):
            reached = _open(shape, table, stack, state)
            if not reached:
                return False
    while True:
        nodes = state["nodes"] - node["opened_at"]
        remember(table, node["key"], node["stirred"], node["need"], reached, nodes)
        state["height"] = top
        if reached or node["parent"] < 0:
            return reached
        top, reached = node["parent"], True
        node = stack[top]


@kernel
def _open(shape: Shape, table: Records, stack: Records, state: Records) -> bool:
    """Whether the top node plainly gets what it needs. If not, stack the moves that might."""
    start = stop = state["height"]
    node = stack[start - 1]
    mover, other, need = node["mover"], node["other"], node["need"]
    empty = empty_squares(shape, mover | other)
    # One side or the other is trying to win, and that takes a line.
    if not on_lines(shape, (mover if bool(need) != shape.misere else other) | empty):
        return not need
    moves = safe_moves(shape, empty, node["dangers"])
    if not shape.gravity:
        moves = undominated(shape, mover, other, moves)

    # The cheapest ways to an answer come first: cut-offs, then the table, and only then search.
    while moves:
        child, moved = stack[stop], mover | first(moves)
        moves ^= first(moves)
        child["mover"], child["other"] = other, moved
        child["dangers"] = dangers_to(shape, other, moved)
        if -upper_bound(shape, other, moved, child["dangers"]) >= need:
            return True
        stop += 1
    if count(empty) == 1:
        return False
    for i in range(start, stop):
        stack[i]["key"], stack[i]["stirred"] = key_of(shape, other, stack[i]["other"])
    for i in range(start, stop):
        if recall(table, stack[i]["key"], stack[i]["stirred"], 1 - need)[1]:
            return True

    for i in range(start, stop):
        child = stack[i]
        child["need"], child["parent"], child["is_open"] = 1 - need, start - 1, False
        child["promise"] = promise(
            shape, mover, other, child["other"] ^ mover, child["dangers"], need
        )
        _sort_in(stack, start, i)
    state["height"] = stop
    return False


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
