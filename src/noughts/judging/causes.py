"""Why an agent goes wrong, as far as its moves and ratings show."""

import numpy as np

from noughts.agents.agent import TableAgent
from noughts.agents.walk import ROUNDING
from noughts.core.graph import Graph
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.support.arrays import Bools, Floats, Ints, Masks

_AT_ONCE = 1 << 14  # moves, so that their masks stay in the processor's cache


def forfeit_chances(graph: Graph, policy: Floats) -> Floats:
    """Per position: `forfeit_chance`, or 0 where the game is over."""
    rest, playable = np.zeros(len(graph.code)), graph.playable
    rest[playable] = 1 - np.add.reduceat(policy, graph.first[:-1][playable])
    return np.where(rest > ROUNDING, rest, 0.0)


def wrong_moves(agent: TableAgent, value: Ints) -> tuple[Bools, Bools]:
    """Per move: whether the agent may give up value by it, and whether it may put off a win."""
    graph, played = agent.graph, agent.policy > 0
    keeps = value[graph.child] == graph.per_move(value)
    wins = graph.wins
    return played & ~keeps, played & keeps & ~wins & graph.per_move(graph.any_move(wins))


class Causes:
    """The causes of a table's forfeits, and of its `slips`: the moves that give up value.

    A cause belongs to one move, since tied moves of a position can be wrong in different ways.
    """

    def __init__(self, agent: TableAgent, slips: Bools) -> None:
        graph = agent.graph
        before = graph.per_move(np.arange(len(graph.code), dtype=np.int32))[slips]
        self._positions, self._squares = before, graph.square[slips]
        parts = np.array_split(np.arange(len(before)), len(before) // _AT_ONCE + 1)
        found = [
            plain_causes(graph.board, *graph.masks(before[p]), self._squares[p]) for p in parts
        ]
        plain = {cause: np.concatenate([part[cause] for part in found]) for cause in found[0]}
        can_fork, is_plain = _can_fork(graph), np.any([*plain.values()], axis=0)
        self._by_slip = plain | {
            "misses a fork": (can_fork[before] | can_fork[graph.child[slips]]) & ~is_plain,
            "never saw the position": ~agent.known[before],
            "rates all moves alike": (agent.known & ~_tells_apart(agent))[before],
        }
        forfeiting, named = forfeit_chances(graph, agent.policy) > 0, _names_square(agent)
        illegal = "plays in a full column" if graph.board.gravity else "plays a taken square"
        self._by_forfeit = {illegal: forfeiting & named, "makes no legal move": forfeiting & ~named}

    def of_move(self, position: int, square: int | None) -> list[str]:
        """Return the causes of playing a square, counted from 1, or with None of a forfeit."""
        if square is None:
            return [cause for cause, shown in self._by_forfeit.items() if shown[position]]
        slips = slice(*self._positions.searchsorted(np.array([position, position + 1], np.int32)))
        is_it = self._squares[slips] == square - 1
        return [cause for cause, shown in self._by_slip.items() if shown[slips][is_it].any()]

    def counts(self, among: Bools) -> dict[str, int]:
        """Return how many of the marked positions show each cause, unless none does."""
        found = {cause: (shown & among).sum() for cause, shown in self._by_forfeit.items()}
        for cause, shown in self._by_slip.items():
            positions = self._positions[shown]
            found[cause] = among[positions][np.diff(positions, prepend=-1) > 0].sum()
        return {cause: int(number) for cause, number in found.items() if number}


def plain_causes(board: Board, x: Masks, o: Masks, squares: Ints) -> dict[str, Bools]:
    """Return for each cause that needs no search which of these wrong moves show it.

    Each move takes one of `squares`, counted from 0, in the position that `x` and `o` give.
    """
    (mover, other), move = rules.movers_first(x, o), np.uint64(1) << squares.astype(np.uint64)
    can_win = _winning_squares(board, mover, x | o) != 0
    threats = _winning_squares(board, other, x | o)
    opened = _winning_squares(board, other, x | o | move) & ~threats if board.gravity else 0
    return {
        "passes up an immediate win": can_win,
        "misses a block": ~can_win & (threats != 0) & (threats & move == 0),
        "plays under the opponent's winning square": ~can_win & (opened != 0),
    }


def _winning_squares(board: Board, marks: Masks, taken: Masks) -> Masks:
    """Return the open squares that would win for the side with `marks`. Under misère none does."""
    return rules.completing(board, marks) & rules.open_squares(board, taken) * (not board.misere)


def _can_fork(graph: Graph) -> Bools:
    """Per position: whether a move threatens to win, and wins next whatever the reply is."""
    can_win = graph.any_move(graph.wins)
    forked = graph.playable & ~can_win & ~graph.any_move(~can_win[graph.child])
    # With gravity, a side can also be left with only losing moves though nothing is threatened.
    x, o = graph.masks(np.flatnonzero(forked))
    forked[forked.copy()] = _winning_squares(graph.board, rules.movers_first(x, o)[1], x | o) != 0
    return graph.any_move(forked[graph.child])


def _names_square(agent: TableAgent) -> Bools:
    named = np.zeros(len(agent.graph.code), dtype=np.bool_)
    named[list(agent.illegal_moves)] = True
    return named


def _tells_apart(agent: TableAgent) -> Bools:
    """Per position: whether any move is rated otherwise than the one before it."""
    graph = agent.graph
    differs: Bools = agent.ratings != np.roll(agent.ratings, 1)
    differs[graph.first[:-1][graph.playable]] = False
    return graph.any_move(differs)
