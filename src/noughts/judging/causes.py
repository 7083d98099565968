"""Why an agent goes wrong, as far as its moves and ratings show."""

import numpy as np

from noughts.agents.agent import TableAgent
from noughts.core.graph import Graph
from noughts.core.policy import forfeit_chances
from noughts.core.proof import giving_up
from noughts.games.lines import rules
from noughts.games.lines.board import Board, has_gravity
from noughts.support.arrays import Bools, Ints, Masks

_AT_ONCE = 1 << 14  # moves, so that their masks stay in the processor's cache


def wrong_moves(agent: TableAgent, value: Ints) -> tuple[Bools, Bools]:
    """Return per move whether the agent may give up value by it, and whether it delays a win."""
    graph, slips = agent.graph, giving_up(agent.graph, value, agent.policy)
    wins = graph.wins
    return slips, (agent.policy > 0) & ~slips & ~wins & graph.per_move(graph.any_move(wins))


class Causes:
    """The causes of a table's forfeits, and of its moves that give up value.

    A cause belongs to one move, since tied moves of a position can be wrong in different ways.
    """

    def __init__(self, agent: TableAgent, value: Ints) -> None:
        graph, game = agent.graph, agent.game
        slips, self.delays = wrong_moves(agent, value)
        before = graph.per_move(np.arange(len(graph.code), dtype=np.int32))[slips]
        self._positions, self._actions = before, graph.action[slips]
        if isinstance(game, Board):
            self._by_slip = _by_lines(game, graph, before, slips)
        else:
            self._by_slip = {
                "passes up an immediate win": graph.any_move(graph.wins)[before],
                "can put off its win for ever": value[graph.child[slips]] == value[before],
            }
        self._by_slip |= {
            "never saw the position": ~agent.known[before],
            "rates all moves alike": (agent.known & ~_tells_apart(agent))[before],
        }
        forfeiting, named = forfeit_chances(graph, agent.policy) > 0, _names_square(agent)
        illegal = "plays in a full column" if has_gravity(game) else "plays a taken square"
        self._by_forfeit = {illegal: forfeiting & named, "makes no legal move": forfeiting & ~named}

    def of_move(self, position: int, square: int | None) -> list[str]:
        """Return the causes of playing a square, counted from 1, or with None of a forfeit."""
        if square is None:
            return [cause for cause, shown in self._by_forfeit.items() if shown[position]]
        slips = slice(*self._positions.searchsorted(np.array([position, position + 1], np.int32)))
        is_it = self._actions[slips] == square - 1
        return [cause for cause, shown in self._by_slip.items() if shown[slips][is_it].any()]

    def counts(self, among: Bools) -> dict[str, int]:
        """Return how many of the marked positions show each cause, unless none does."""
        found = {cause: (shown & among).sum() for cause, shown in self._by_forfeit.items()}
        for cause, shown in self._by_slip.items():
            positions = self._positions[shown]
            found[cause] = among[positions][np.diff(positions, prepend=-1) > 0].sum()
        return {cause: int(number) for cause, number in found.items() if number}


def _by_lines(board: Board, graph: Graph, before: Ints, slips: Bools) -> dict[str, Bools]:
    codes, squares = graph.code[before], graph.action[slips]
    parts = np.array_split(np.arange(len(before)), len(before) // _AT_ONCE + 1)
    found = [plain_causes(board, *board.keys_of(codes[part]), squares[part]) for part in parts]
    plain = {cause: np.concatenate([part[cause] for part in found]) for cause in found[0]}
    can_fork, is_plain = _can_fork(board, graph), np.any([*plain.values()], axis=0)
    return plain | {"misses a fork": (can_fork[before] | can_fork[graph.child[slips]]) & ~is_plain}


def plain_causes(board: Board, x: Masks, o: Masks, squares: Ints) -> dict[str, Bools]:
    """Return for each cause that needs no search which of these wrong moves show it.

    Each move takes one of `squares`, counted from 0, in the position that `x` and `o` give.
    """
    (mover, other), move = rules.movers_first(x, o), np.uint64(1) << squares.astype(np.uint64)
    can_win = rules.winning_squares(board, mover, x | o) != 0
    threats = rules.winning_squares(board, other, x | o)
    opened = rules.winning_squares(board, other, x | o | move) & ~threats if board.gravity else 0
    return {
        "passes up an immediate win": can_win,
        "misses a block": ~can_win & (threats != 0) & (threats & move == 0),
        "plays under the opponent's winning square": ~can_win & (opened != 0),
    }


def _can_fork(board: Board, graph: Graph) -> Bools:
    """Per position: whether a move threatens to win, and wins next whatever the reply is."""
    can_win = graph.any_move(graph.wins)
    forked = graph.playable & ~can_win & ~graph.any_move(~can_win[graph.child])
    # With gravity, a side can also be left with only losing moves though nothing is threatened.
    x, o = board.keys_of(graph.code[forked])
    forked[forked.copy()] = rules.winning_squares(board, rules.movers_first(x, o)[1], x | o) != 0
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
