"""Games between two policies, simulated and exact, broken down for a stat sheet."""

from typing import Any

import numpy as np

from noughts.agents.agent import Agent, forfeit_chance
from noughts.compiled import compiled, kernel
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.judging.odds import endings
from noughts.randomness import Rng, stream, uniform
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
        _play(graph, x, o, min(_GAMES_PER_CALL, games - done), rng, counts)
    return counts


def exact(graph: Graph, x: Floats, o: Floats) -> Floats:
    """The probabilities that `simulate` samples from, in the same shape."""
    opened = [x[m] * endings(graph, x, o, int(graph.child[m])) for m in graph.moves(0)]
    chances = np.array([*opened, np.zeros_like(opened[0])])
    chances[-1, 0, 2] = forfeit_chance(graph, x, 0)
    return chances


@compiled
def _play(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng, counts: Ints) -> None:
    for _ in range(games):
        opening = move = draw_move(graph, x, 0, rng)
        position, plies = 0, 0
        while move >= 0:
            position, plies = graph.child[move], plies + 1
            if graph.first[position] == graph.first[position + 1]:
                break
            move = draw_move(graph, o if plies % 2 else x, position, rng)
        result = graph.result[position] if move >= 0 else -graph.turn[position]
        counts[opening, plies, 1 - result] += 1


def outcome(chances: Floats | None, counts: Ints) -> dict[str, Any]:
    """Exact and simulated results side by side, summed over all axes but the last."""
    shares = [None] * 3 if chances is None else chances.reshape(-1, 3).sum(axis=0).tolist()
    p_x, p_draw, p_o = shares
    x_wins, draws, o_wins = counts.reshape(-1, 3).sum(axis=0).tolist()
    return {
        **{"p_x": p_x, "p_draw": p_draw, "p_o": p_o},
        **{"games": x_wins + draws + o_wins, "x_wins": x_wins, "draws": draws, "o_wins": o_wins},
    }


def stat_sheet(first: Agent, second: Agent, games: int, seed: int) -> dict[str, Any]:
    """A match with alternating seats, in which `first` is X in the first game."""
    rng = stream(seed, "match")
    seatings = [
        _seating(first, second, (games + 1) // 2, rng),
        _seating(second, first, games // 2, rng),
    ]
    return {"players": [first.name, second.name], "games": games, "seatings": seatings}


def _seating(x: Agent, o: Agent, games: int, rng: Rng) -> dict[str, Any]:
    chances = exact(x.graph, x.policy, o.policy)
    counts = simulate(x.graph, x.policy, o.policy, games, rng)
    openings = x.graph.square[x.graph.moves(0)]
    return seating_record(x.name, o.name, x.graph.board, openings, chances, counts)


def seating_record(
    x: str, o: str, board: Board, openings: Ints, chances: Floats | None, counts: Ints
) -> dict[str, Any]:
    """Results in all, by length and by opening. `openings` has the square of each row."""

    def part(index: Any) -> dict[str, Any]:
        return outcome(None if chances is None else chances[index], counts[index])

    def opening(square: int) -> dict[str, int]:
        column = {"column": board.column_of(square)} if board.gravity else {}
        return {"square": square, **column}

    seen = counts if chances is None else chances
    lengths = np.flatnonzero(seen.sum(axis=(0, 2))).tolist()
    rows = np.flatnonzero(seen[:-1].sum(axis=(1, 2))).tolist()
    return {
        "x": x,
        "o": o,
        **part(...),
        "lengths": [{"plies": n, **part(np.s_[:, n])} for n in lengths],
        "openings": [opening(int(openings[row]) + 1) | part(row) for row in rows],
    }
