"""Players that are asked as a game goes on, and so need no list of its positions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from noughts.agents.agent import Agent, Answer
from noughts.agents.basic import BLOCKS, WINS, tactics
from noughts.fields import whole_number
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

SEARCH = "search:"
LIVE_PLAYERS = ("random", "heuristic", "perfect")
_SECONDS_TO_SOLVE = 60


class Remarks(NamedTuple):
    """What has been seen of an agent while it was asked."""

    notes: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # caveats that matter only where no loss was found
    erratic: bool = False  # whether it goes by more than the board, so that no walk proves it


@dataclass(frozen=True)
class LiveAgent:
    """An agent on any board. Where `Agent` holds every answer, this one has still to be asked."""

    name: str
    board: Board
    answer: Answer = field(repr=False)  # every move that it may make
    glance: Answer = field(repr=False)  # asked afresh and once, so it may show only some of them
    seats: tuple[str, ...] = ("X", "O")
    remarks: Callable[[], Remarks] = field(default=Remarks, repr=False)
    whole: Callable[[], Agent] | None = field(default=None, repr=False)  # in a listable game
    is_listed: bool = False  # whether `whole` has nothing left to ask


def is_live_player(name: str) -> bool:
    return name in LIVE_PLAYERS or name.startswith(SEARCH)


def live_player(name: str, board: Board) -> LiveAgent:
    """`random`, `heuristic`, `perfect` or `search:PLIES`."""
    rate: Callable[[Boards], Floats]
    if name.startswith(SEARCH):
        rate = partial(rate_moves, board, depth=_depth(name, board))
    elif name == "perfect":
        rate = partial(_solved, Solver(board), board)
    else:
        rate = partial({"random": _alike, "heuristic": _tactical}[name], board)
    answer = partial(_best_rated, board, rate)
    return LiveAgent(name, board, answer, answer)


def as_live(agent: Agent) -> LiveAgent:
    """An agent that answers from its policy."""
    graph = agent.graph

    def answer(boards: Boards) -> Floats:
        positions, chances = graph.locate(boards), np.zeros(boards.shape)
        moves = graph.moves_of(positions)
        rows = np.repeat(
            np.arange(len(boards)), graph.first[positions + 1] - graph.first[positions]
        )
        chances[rows, graph.square[moves]] = agent.policy[moves]
        return chances

    remarks = partial(Remarks, agent.notes, agent.caveats)
    return LiveAgent(
        agent.name, graph.board, answer, answer, agent.seats, remarks, lambda: agent, True
    )


def _best_rated(board: Board, rate: Callable[[Boards], Floats], boards: Boards) -> Floats:
    # Games played side by side share many boards, and a search is slow.
    rows = np.ascontiguousarray(boards).view(f"V{board.squares}")[:, 0]
    _, distinct, which = np.unique(rows, return_index=True, return_inverse=True)
    ratings = np.where(rules.legal_squares(board, boards), rate(boards[distinct])[which], -np.inf)
    best = ratings == ratings.max(axis=1, keepdims=True)
    chances: Floats = best / best.sum(axis=1, keepdims=True)
    return chances


def _alike(board: Board, boards: Boards) -> Floats:
    return np.zeros((len(boards), board.squares))


def _tactical(board: Board, boards: Boards) -> Floats:
    best, next_best = (rules.unpack(board, m) for m in tactics(board, *rules.to_masks(boards)))
    return np.where(best, WINS, BLOCKS * next_best)


def _solved(solver: Solver, board: Board, boards: Boards) -> Floats:
    values = solver.move_values(boards, seconds=_SECONDS_TO_SOLVE)
    if (values == UNKNOWN).any():
        raise InputError(
            f"perfect needs over {_SECONDS_TO_SOLVE} s to move on {board.name}. "
            f"Choose a player that looks a fixed number of plies ahead, such as {SEARCH}8."
        )
    return values.astype(np.float64)


def _depth(name: str, board: Board) -> int:
    try:
        depth = whole_number(name.removeprefix(SEARCH))
    except InputError:
        depth = 0
    if depth < 1:
        raise InputError(f"{SEARCH}N looks N plies ahead, so N must be 1 or more, as in {SEARCH}6.")
    return min(depth, board.squares)
