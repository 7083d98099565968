"""Search on top of any agent that gives values: minimax to some depth, or Monte Carlo tree search.

Both work on many boards at once, so a network is asked in batches. Neither draws a random number.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from noughts.agents.agent import Agent, Evaluation
from noughts.agents.rated import RatedAgent
from noughts.agents.walk import BATCH
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.listing import is_small
from noughts.support.arrays import Boards, Bools, Floats, Ints
from noughts.support.errors import InputError
from noughts.support.heartbeat import beat
from noughts.support.wording import count

Evaluate: TypeAlias = Callable[[Boards], Evaluation]

MOST_SIMULATIONS = 100_000
_MOST_LEAVES = 2_000_000  # under one board
_CELLS_AT_ONCE = 4_000_000  # squares of all the nodes in hand
_EXPLORATION = 1.5


def with_minimax(agent: Agent, name: str, plies: int) -> RatedAgent:
    board = agent.board
    leaves = (board.columns if board.gravity else board.squares) ** min(plies, board.squares)
    if leaves > _MOST_LEAVES and not is_small(board):
        raise InputError(
            f"{name} would value over {_MOST_LEAVES:,} positions a move. Use fewer plies."
        )
    at_once = BATCH if board.squares <= 12 else _CELLS_AT_ONCE // (leaves * board.squares)
    search = partial(_minimax, board, agent.evaluate, min(plies, board.squares))
    note = f"It plays by minimax of depth {plies} over the agent's values."
    return _on_top(agent, name, partial(_in_parts, search, at_once), note)


def with_mcts(agent: Agent, name: str, simulations: int) -> RatedAgent:
    search = partial(_mcts, agent.board, agent.evaluate, simulations)
    at_once = _CELLS_AT_ONCE // ((simulations + 1) * agent.board.squares)
    note = f"It plays by {count(simulations, 'simulation')} of tree search, with no noise."
    return _on_top(agent, name, partial(_in_parts, search, at_once), note)


def _on_top(agent: Agent, name: str, rate: Callable[[Boards], Floats], note: str) -> RatedAgent:
    # What a learner says of its own play, such as that it has no search, no longer holds.
    notes = () if isinstance(agent, RatedAgent) else agent.notes
    agent.evaluate(rules.positions_of(agent.board, []))  # which refuses one that gives no values
    notes = (*notes, note)
    searching = RatedAgent(name, agent.board, rate, notes, basis_so_far=agent.basis_of_values)
    searching.caveats = agent.caveats
    return searching


def _in_parts(search: Callable[[Boards], Floats], at_once: int, boards: Boards) -> Floats:
    step = max(1, min(at_once, BATCH))
    parts = [search(boards[start : start + step]) for start in range(0, len(boards), step)]
    return np.concatenate([np.zeros((0, boards.shape[1])), *parts])


def _evaluated(evaluate: Evaluate, boards: Boards) -> Evaluation:
    """Each distinct board is asked about once."""
    rows = np.ascontiguousarray(boards).view(f"V{boards.shape[1]}")[:, 0]
    _, distinct, which = np.unique(rows, return_index=True, return_inverse=True)
    parts = [
        evaluate(boards[part]) for part in np.array_split(distinct, len(distinct) // BATCH + 1)
    ]
    return Evaluation(*(np.concatenate(column)[which] for column in zip(*parts, strict=True)))


def _minimax(board: Board, evaluate: Evaluate, depth: int, boards: Boards) -> Floats:
    """Per board and square. A guess lies within ±1. A result lies beyond, the more so if sooner."""
    beat(0)
    legal, ratings = rules.legal_squares(board, boards), np.full(boards.shape, -np.inf)
    rows, squares = np.nonzero(legal)
    keys = rules.after(boards[rows], squares).view(f"V{board.squares}")[:, 0]
    distinct, which = np.unique(keys, return_inverse=True)
    children = distinct.view(np.int8).reshape(-1, board.squares)
    values = (1.0 + depth) * rules.results(board, children) * rules.turns(children)
    if (goes_on := rules.legal_squares(board, children).any(axis=1)).any():
        if depth > 1:
            values[goes_on] = _minimax(board, evaluate, depth - 1, children[goes_on]).max(axis=1)
        else:
            guesses = _evaluated(evaluate, children[goes_on]).values.clip(-1e9, 1e9)
            values[goes_on] = guesses / (1 + np.abs(guesses))
    ratings[legal] = -values[which]
    return ratings


def _mcts(board: Board, evaluate: Evaluate, simulations: int, roots: Boards) -> Floats:
    """PUCT, as in AlphaZero. A move's rating is its visits, and among equals its mean value."""
    ratings = _evaluated(evaluate, roots).ratings
    if not simulations:
        return ratings
    # Per root, node and square. Node 0 is the root, and simulation n may add node n.
    shape = (len(roots), simulations + 1, board.squares)
    priors, visits, totals = np.zeros((3, *shape))
    below = np.zeros(shape, dtype=np.int64)  # the node that a move leads to, or 0
    priors[:, 0] = _priors(ratings, rules.legal_squares(board, roots))
    for simulation in range(1, simulations + 1):
        beat(0)
        leaves, paths = roots.copy(), list[tuple[Ints, Ints, Ints]]()
        last = np.zeros((2, len(roots)), dtype=np.int64)  # per root: the node and square at its end
        trees: Ints = np.arange(len(roots))
        nodes: Ints = np.zeros(len(roots), dtype=np.int64)
        while len(trees):
            squares = _choices(priors[trees, nodes], visits[trees, nodes], totals[trees, nodes])
            leaves[trees], last[:, trees] = rules.after(leaves[trees], squares), (nodes, squares)
            paths.append((trees, nodes, squares))
            nodes = below[trees, nodes, squares]
            trees, nodes = trees[nodes > 0], nodes[nodes > 0]

        legal, for_x = (
            rules.legal_squares(board, leaves),
            rules.results(board, leaves).astype(float),
        )
        if len(opened := np.flatnonzero(legal.any(axis=1))):
            found = _evaluated(evaluate, leaves[opened])
            priors[opened, simulation] = _priors(found.ratings, legal[opened])
            below[opened, last[0, opened], last[1, opened]] = simulation
            for_x[opened] = found.values.clip(-1, 1) * rules.turns(leaves[opened])
        for depth, edges in enumerate(paths):
            visits[edges] += 1
            totals[edges] += (for_x * rules.turns(roots))[edges[0]] * (-1) ** depth
    return np.asarray(visits[:, 0] + totals[:, 0] / np.maximum(visits[:, 0], 1) / 4)


def _priors(ratings: Floats, legal: Bools) -> Floats:
    """Ratings that are probabilities stay so, and any others are logits. Illegal moves get NaN."""
    ratings = np.where(legal, ratings.clip(-1e9, 1e9), -np.inf)
    shares = np.where(legal, ratings, 0.0)
    total = shares.sum(axis=1, keepdims=True)
    are_shares = (shares >= 0).all(axis=1, keepdims=True) & (np.abs(total - 1) < 1e-3)
    weights = np.where(are_shares, shares, np.exp(ratings - ratings.max(axis=1, keepdims=True)))
    return np.where(legal, weights / weights.sum(axis=1, keepdims=True), np.nan)


def _choices(priors: Floats, visits: Floats, totals: Floats) -> Ints:
    """Per row, the first of the squares with the highest upper bound."""
    bonus = _EXPLORATION * priors * np.sqrt(1 + visits.sum(axis=1, keepdims=True)) / (1 + visits)
    return np.asarray(np.nanargmax(totals / np.maximum(visits, 1) + bonus, axis=1))
