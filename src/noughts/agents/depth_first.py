"""The corrected walk of a compiled player, depth first, with as little of the solver as it can.

Nearly all of a good player's moves are right, so the walk follows each on trust. When a game falls
short, the solver says whether the last position could have done better. If so, the move there is
struck out, what was walked under it is forgotten, and the next best is followed. If not, the fault
lies a move earlier. A poor player would send it on long detours, so the solver checks that one's
moves in advance. Either way, a finished walk has itself seen every game end well.

The player must take a win at once whenever it has one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noughts.agents.walk import ENTRY, Effort, Strategy
from noughts.compiled import kernel
from noughts.games.lines import position_table, tree
from noughts.games.lines.bitboards import (
    NONE,
    ONE,
    Bits,
    Position,
    Record,
    Shape,
    best_of,
    completing_moves,
    first,
    legal_moves,
    play,
    sound_moves,
    square_of,
    winning_moves,
)
from noughts.games.lines.grid import Grid
from noughts.games.lines.position_table import PositionTable
from noughts.games.lines.rules import mirror
from noughts.games.lines.solver import Search, Solver
from noughts.support.arrays import Ints, Masks, Records
from noughts.support.heartbeat import beat

# Given (player, position, ratings), it returns the moves that the player considers and, if there
# are several, rates each by its square. The player makes any of the best.
Consider: TypeAlias = Callable[[Any, Position, Ints], Bits]

# One for each ply of the game in hand.
FRAME = np.dtype(
    [(name, Bits) for name in ("mover", "other", "mover_threats", "other_threats")]
    + [(name, Bits) for name in ("mover_image", "other_image", "moves", "untried", "move")]
    + [("entry", np.int64), ("entries_before", np.int64)]
)
STATE = np.dtype(
    [(name, np.int64) for name in ("side", "need", "corrects", "ply", "phase")]
    + [(name, np.int64) for name in ("asked", "struck", "has_draw", "length")]
)
ARRIVING, MOVING, FAILING, SOLVING, FINISHED, FAILED = range(6)

_TRUSTED = 200  # it trusts the player while fewer than one move in so many has been struck
_NO_LIMIT = 1 << 61
_STEPS_BETWEEN_PAUSES = 1 << 18  # a pause is when Python hears Ctrl-C


class Trail(NamedTuple):
    state: Records
    frames: Records
    ratings: Ints  # per ply and square
    mirror: Masks  # per square: its image, which is itself if the player isn't symmetric
    table: PositionTable  # of `ENTRY`


# `advance`, given its first three arguments in a compiled function of the player's own.
Walk: TypeAlias = Callable[[Trail, Search, int], None]


def walk_depth_first(
    walk: Walk,
    is_symmetric: bool,
    solver: Solver,
    seat: str,
    need: int,
    effort: Effort,
    corrects: bool,
) -> Strategy:
    """Unless it `corrects`, the walk ends at the first game that gets less than `need`."""
    board = solver.board
    trail, last_node = _new_trail(board, is_symmetric), solver.nodes + effort.nodes
    state, search = trail.state[0], solver.search()
    state["side"], state["need"], state["corrects"] = seat == "O", need, corrects
    while (
        state["phase"] < FINISHED
        and state["asked"] < effort.compiled_questions
        and state["struck"] < effort.corrections
        and solver.nodes < last_node
    ):
        beat(0)
        trail = trail._replace(table=position_table.with_room(trail.table, 1))
        walk(trail, search, _STEPS_BETWEEN_PAUSES)
        search = solver.after_pause(search)
    line = None
    if state["phase"] == FAILED and not corrects:
        line = [int(move).bit_length() for move in trail.frames["move"][: state["length"]]]
    entries = position_table.in_use(trail.table)
    return Strategy(
        seat,
        is_complete=bool(state["phase"] == FINISHED),
        entries=entries,
        positions=len(entries),
        may_draw=need < 1 and bool(state["has_draw"]),
        is_mirrored=is_symmetric,
        takes_wins=True,
        losing_line=line,
    )


def _new_trail(board: Grid, is_symmetric: bool) -> Trail:
    images = mirror(board) if is_symmetric else np.arange(board.squares)
    return Trail(
        state=np.zeros(1, STATE),
        frames=np.zeros(board.squares + 1, FRAME),
        ratings=np.zeros((board.squares + 1, board.squares), np.int64),
        mirror=ONE << images.astype(Bits),
        table=position_table.new_table(ENTRY),
    )


@kernel
def advance(
    consider: Consider, player: Any, shape: Shape, trail: Trail, search: Search, steps: int
) -> None:
    """Go on for so many steps, or until the walk ends or its entries are full."""
    state, ratings, walked = trail.state[0], trail.ratings, trail.table
    while steps > 0 and state["phase"] < FINISHED and walked.size[0] < len(walked.entries):
        steps -= 1
        ply, phase = state["ply"], state["phase"]
        frame, is_own = trail.frames[ply], ply & 1 == state["side"]
        if phase == MOVING:
            _move(shape, trail, frame)
        elif phase == ARRIVING and is_own:
            if _needs_a_move(shape, trail, frame):
                state["asked"] += 1
                frame["moves"] = consider(player, _position(frame), ratings[ply])
                _choose(trail, frame)
        elif phase == ARRIVING:
            _list_replies(shape, trail, frame, search)
        elif phase == FAILING:
            _fail(state, frame, search, is_own)
        else:
            nodes = search.progress[0]["nodes"]
            stack, tasks, progress, table = search
            tree.advance(shape, stack, tasks, progress, _NO_LIMIT, table, nodes + steps)
            steps -= progress[0]["nodes"] - nodes
            if progress[0]["task"]:
                _hear(trail, frame, tasks[0]["low"], is_own)


@kernel
def _position(frame: Record) -> Position:
    return frame["mover"], frame["other"], frame["mover_threats"], frame["other_threats"]


@kernel
def _leave(state: Record, is_success: bool) -> None:
    if state["ply"]:
        state["ply"] -= 1
        state["phase"] = MOVING if is_success else FAILING
    else:
        state["phase"] = FINISHED if is_success else FAILED


@kernel
def _draw(state: Record) -> None:
    state["has_draw"], state["length"] = 1, state["ply"]
    _leave(state, state["need"] <= 0)


@kernel
def _needs_a_move(shape: Shape, trail: Trail, frame: Record) -> bool:
    state, position = trail.state[0], _position(frame)
    if not legal_moves(shape, position):
        _draw(state)
    elif winning_moves(shape, position) or not _is_new(trail, frame):
        _leave(state, True)
    else:
        return True
    return False


@kernel
def _choose(trail: Trail, frame: Record) -> None:
    state = trail.state[0]
    frame["untried"], state["phase"] = best_of(frame["moves"], trail.ratings[state["ply"]]), MOVING
    _note_moves(trail, frame)


@kernel
def _list_replies(shape: Shape, trail: Trail, frame: Record, search: Search) -> None:
    state, position = trail.state[0], _position(frame)
    if not legal_moves(shape, position):
        _draw(state)
    elif winning_moves(shape, position):
        frame["move"], state["length"] = first(winning_moves(shape, position)), state["ply"] + 1
        _leave(state, False)
    else:
        frame["untried"], state["phase"] = sound_moves(shape, position), MOVING  # others lose
        if state["struck"] * _TRUSTED > state["asked"] and state["ply"]:
            before = trail.frames[state["ply"] - 1]
            if before["moves"] != before["move"]:
                _ask_solver(state, frame, search, 1 - state["need"])


@kernel
def _move(shape: Shape, trail: Trail, frame: Record) -> None:
    state, position, move = trail.state[0], _position(frame), first(frame["untried"])
    if not move:
        _leave(state, True)
        return
    frame["move"], frame["untried"] = move, frame["untried"] ^ move
    frame["entries_before"] = trail.table.size[0]
    if move & completing_moves(shape, position):  # under misère, with nothing else to play
        state["phase"], state["length"] = FAILING, state["ply"] + 1
        return
    child = trail.frames[state["ply"] + 1]
    after = play(shape, position, move)
    child["mover"], child["other"], child["mover_threats"], child["other_threats"] = after
    child["mover_image"] = frame["other_image"]
    child["other_image"] = frame["mover_image"] | trail.mirror[square_of(move)]
    state["ply"], state["phase"] = state["ply"] + 1, ARRIVING


@kernel
def _fail(state: Record, frame: Record, search: Search, is_own: bool) -> None:
    """The move in hand has led to a game that falls short."""
    if not state["corrects"]:
        state["phase"] = FAILED
    elif not is_own or frame["moves"] == frame["move"]:
        _leave(state, False)
    else:
        _ask_solver(state, frame, search, state["need"])
        if state["ply"] < 2:  # the game's value is known, and would take longest to find
            search.tasks[0]["low"] = state["need"]


@kernel
def _ask_solver(state: Record, frame: Record, search: Search, need: int) -> None:
    task = search.tasks[0]
    task["mover"], task["other"] = frame["mover"], frame["other"]
    task["low"], task["high"] = need - 1, need
    search.progress[0]["task"], state["phase"] = 0, SOLVING


@kernel
def _hear(trail: Trail, frame: Record, value: int, is_own: bool) -> None:
    """Act on the solver's value for the side to move."""
    state = trail.state[0]
    if (value if is_own else -value) < state["need"]:
        _leave(state, False)
    elif is_own:
        _strike(trail, frame)
    else:
        state["phase"] = MOVING


@kernel
def _strike(trail: Trail, frame: Record) -> None:
    state = trail.state[0]
    position_table.truncate(trail.table, frame["entries_before"])
    trail.table.entries[frame["entry"]]["is_corrected"] = True
    # Moves that tied with it and have been walked stay as they are.
    walked = best_of(frame["moves"], trail.ratings[state["ply"]]) & ~frame["untried"]
    frame["moves"] ^= frame["move"]
    state["struck"] += 1
    _choose(trail, frame)
    frame["untried"] &= ~walked


@kernel
def _is_mirrored(frame: Record) -> bool:
    is_lower: bool = (frame["mover_image"], frame["other_image"]) < (frame["mover"], frame["other"])
    return is_lower


@kernel
def _is_new(trail: Trail, frame: Record) -> bool:
    """Return whether the position is new, and record it if it is."""
    mover, other = frame["mover"], frame["other"]
    if _is_mirrored(frame):
        mover, other = frame["mover_image"], frame["other_image"]
    if position_table.index_of(trail.table, mover, other) >= 0:
        return False
    frame["entry"] = position_table.add(trail.table, mover, other)
    trail.table.entries[frame["entry"]]["is_corrected"] = False
    return True


@kernel
def _note_moves(trail: Trail, frame: Record) -> None:
    moves, images = frame["untried"], NONE
    while moves:
        images |= trail.mirror[square_of(first(moves))]
        moves ^= first(moves)
    entry = trail.table.entries[frame["entry"]]
    entry["moves"] = images if _is_mirrored(frame) else frame["untried"]
