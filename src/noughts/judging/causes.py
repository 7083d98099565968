"""Why an agent goes wrong, as far as its moves and ratings show."""

import numpy as np

from noughts.agents.agent import TableAgent
from noughts.agents.walk import ROUNDING
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.support.arrays import Boards, Bools, Floats, Ints

_PASSES_UP, _MISSES_BLOCK = "passes up an immediate win", "misses a block"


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


def causes(agent: TableAgent, slips: Bools) -> dict[str, Bools]:
    """For each cause, the positions that show it. `slips` are the moves that give up value."""
    graph = agent.graph
    can_win = graph.any_move(graph.wins)
    exposes = can_win[graph.child]
    # Whoever is to move is forked if they can't win, and every move lets the other win at once.
    forked = graph.playable & ~can_win & ~graph.any_move(~exposes)
    can_fork = graph.any_move(forked[graph.child]) & (not graph.board.misere)
    slipping = graph.any_move(slips)
    misses_block = graph.any_move(slips & exposes) & ~can_win
    allows_fork = graph.any_move(slips & can_fork[graph.child])
    forfeiting = forfeit_chances(graph, agent.policy) > 0
    return {
        "plays in a full column" if graph.board.gravity else "plays a taken square": (
            forfeiting & _names_square(agent)
        ),
        "makes no legal move": forfeiting & ~_names_square(agent),
        _PASSES_UP: slipping & can_win,
        _MISSES_BLOCK: misses_block,
        "misses a fork": (allows_fork | (slipping & can_fork)) & ~can_win & ~misses_block,
        "never saw the position": slipping & ~agent.known,
        "rates all moves alike": slipping & agent.known & ~_tells_apart(agent),
    }


def plain_causes(board: Board, before: Boards, after: Boards) -> list[str]:
    """The causes of one blunder that the rules alone show, for a game that has no graph."""
    if _can_win_at_once(board, before):
        return [_PASSES_UP]
    return [_MISSES_BLOCK] if _can_win_at_once(board, after) else []


def _can_win_at_once(board: Board, position: Boards) -> bool:
    (squares,) = np.nonzero(rules.legal_squares(board, position[None])[0])
    children = rules.after(np.tile(position, (len(squares), 1)), squares)
    return bool((rules.results(board, children) == rules.turns(position[None])).any())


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
