"""Games between two tables over the graph: simulated in compiled code, and exact."""

from typing import Any

import numpy as np

from noughts.agents.agent import TableAgent, forfeit_chance
from noughts.compiled import compiled, kernel
from noughts.game.graph import Graph
from noughts.judging.odds import endings
from noughts.randomness import Rng, uniform
from noughts.support.arrays import Floats, Ints

_GAMES_PER_CALL = 1 << 24  # compiled code hears Ctrl-C only when it returns


@kernel
def draw_move(graph: Graph, policy: Floats, position: int, rng: Rng) -> int:
    """One of the position's moves, with the policy's probabilities, or -1 for a forfeit."""
    remaining, chosen = uniform(rng), -1
    for move in range(graph.first[position], graph.first[position + 1]):
        if policy[move] > 0 and remaining >= 0:
            chosen = move
        remaining -= policy[move]
    return -1 if remaining >= 0 and forfeit_chance(graph, policy, position) > 0 else chosen


def simulate(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng) -> Ints:
    """Counts of games, shape (openings + 1, plies + 1, 3): by opening, by length, by result.

    The last row is for the games that X forfeits without an opening.
    """
    counts = np.zeros((len(graph.moves(0)) + 1, len(graph.ply_start) - 1, 3), dtype=np.int64)
    for done in range(0, games, _GAMES_PER_CALL):
        _count(graph, x, o, min(_GAMES_PER_CALL, games - done), rng, counts)
    return counts


def recorded(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng) -> tuple[Ints, Ints]:
    """The same games one by one: their squares from 1, padded with zeros, and their results."""
    lines = np.zeros((games, len(graph.ply_start) - 1), dtype=np.int8)
    results = _record(graph, x, o, rng, lines)
    return lines, results


def by_square(x: TableAgent, o: TableAgent) -> Floats:
    """The exact chances of what `simulate` counts, with a row for every square."""
    graph, squares = x.graph, x.board.squares
    chances = np.zeros((squares + 1, squares + 1, 3))
    for move in graph.moves(0):
        ends = x.policy[move] * endings(graph, x.policy, o.policy, int(graph.child[move]))
        chances[graph.square[move], : len(ends)] = ends
    chances[-1, 0, 2] = forfeit_chance(graph, x.policy, 0)
    return chances


@compiled
def _count(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng, counts: Ints) -> None:
    moves = np.empty(len(graph.ply_start), dtype=np.int64)
    for _ in range(games):
        plies, result = _play(graph, x, o, rng, moves)
        counts[moves[0], plies, 1 - result] += 1


@compiled
def _record(graph: Graph, x: Floats, o: Floats, rng: Rng, lines: Ints) -> Ints:
    moves, results = np.empty(len(graph.ply_start), np.int64), np.empty(len(lines), np.int8)
    for game in range(len(lines)):
        plies, results[game] = _play(graph, x, o, rng, moves)
        for ply in range(plies):
            lines[game, ply] = graph.square[moves[ply]] + 1
    return results


@kernel
def _play(graph: Graph, x: Floats, o: Floats, rng: Rng, moves: Ints) -> tuple[int, int]:
    """One game, into `moves`. Returns its plies and its result."""
    position, plies = 0, 0
    while graph.first[position] < graph.first[position + 1]:
        moves[plies] = draw_move(graph, o if plies % 2 else x, position, rng)
        if moves[plies] < 0:
            return plies, -graph.turn[position]
        position, plies = graph.child[moves[plies]], plies + 1
    return plies, graph.result[position]


def outcome(chances: Floats | None, counts: Ints) -> dict[str, Any]:
    """Exact and simulated results side by side, summed over all axes but the last."""
    shares = [None] * 3 if chances is None else chances.reshape(-1, 3).sum(axis=0).tolist()
    p_x, p_draw, p_o = shares
    x_wins, draws, o_wins = counts.reshape(-1, 3).sum(axis=0).tolist()
    return {
        **{"p_x": p_x, "p_draw": p_draw, "p_o": p_o},
        **{"games": x_wins + draws + o_wins, "x_wins": x_wins, "draws": draws, "o_wins": o_wins},
    }
