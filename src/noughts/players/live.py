"""Players that are asked as a game goes on, and so need no list of its positions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from noughts.fields import whole_number
from noughts.game import rules
from noughts.game.agent import Agent, Answer
from noughts.game.board import Board
from noughts.game.search.lookahead import rate_moves
from noughts.game.search.solver import UNKNOWN, Solver
from noughts.players.basic import BLOCKS, WINS, tactics
from noughts.support.arrays import Boards, Floats
from noughts.support.errors import InputError

SEARCH = "search:"
LIVE_PLAYERS = ("random", "heuristic", "perfect")
_SECONDS_TO_SOLVE = 60


@dataclass(frozen=True)
class LiveAgent:
    """An agent on any board. Where `Agent` holds every answer, this one still has to be asked."""

    name: str
    board: Board
    answer: Answer = field(repr=False)
    seats: tuple[str, ...] = ("X", "O")
    # These are called last, since how an agent behaves shows only as it is asked.
    notes: Callable[[], tuple[str, ...]] = tuple
    caveats: Callable[[], tuple[str, ...]] = tuple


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
    return LiveAgent(name, board, partial(_best_rated, board, rate))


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

    return LiveAgent(
        agent.name, graph.board, answer, agent.seats, lambda: agent.notes, lambda: agent.caveats
    )


def _best_rated(board: Board, rate: Callable[[Boards], Floats], boards: Boards) -> Floats:
    ratings = np.where(rules.legal_squares(board, boards), rate(boards), -np.inf)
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
