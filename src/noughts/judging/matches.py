"""Games between two agents, simulated and if possible exact, broken down for a stat sheet."""

from collections.abc import Callable
from typing import Any

import numpy as np

from noughts.agents.agent import Agent, TableAgent, forfeit_chance
from noughts.agents.searching import Player
from noughts.agents.walk import BATCH, Answer, legal_chances
from noughts.compiled import compiled, kernel
from noughts.game import rules
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.judging.odds import endings
from noughts.randomness import Rng, stream, uniform, uniforms
from noughts.support.arrays import Boards, Floats, Ints

OPENING_PLIES = 4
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


def stat_sheet(
    first: Agent,
    second: Agent,
    games: int,
    seed: int,
    watch: Callable[[int], None] = lambda _: None,
) -> dict[str, Any]:
    """A match with alternating seats, in which `first` is X in the first game.

    Exact shares are None unless both agents are tables. `watch` hears how many games are done.
    """
    rng, half = stream(seed, "match"), (games + 1) // 2
    seatings = [
        _seating(first, second, half, rng, watch),
        _seating(second, first, games - half, rng, lambda done: watch(half + done)),
    ]
    return {"players": [first.name, second.name], "games": games, "seatings": seatings}


def _seating(
    x: Agent, o: Agent, games: int, rng: Rng, watch: Callable[[int], None]
) -> dict[str, Any]:
    if isinstance(x, TableAgent) and isinstance(o, TableAgent):
        chances = exact(x.graph, x.policy, o.policy)
        counts = simulate(x.graph, x.policy, o.policy, games, rng)
        return _record(x.name, o.name, x.board, x.graph.square[x.graph.moves(0)], chances, counts)
    squares = x.board.squares
    counts = np.zeros((squares + 1, squares + 1, 3), dtype=np.int64)
    most = 1 if x.needs_whole_games or o.needs_whole_games else BATCH
    # Small rounds first, so that progress shows soon even if an agent is slow.
    while (done := int(counts.sum())) < games:
        watch(done)
        with x.new_game() as as_x, o.new_game() as as_o:
            now = min(max(8, done), games - done, most)
            _play_by_asking(x.board, (as_x, as_o), now, rng, counts)
    return _record(x.name, o.name, x.board, np.arange(squares), None, counts)


def draw_squares(board: Board, answer: Answer, boards: Boards, rng: Rng) -> Ints:
    """Per board: a square drawn with the agent's chances, or -1 for a forfeit."""
    totals = np.column_stack(legal_chances(board, answer, boards)).cumsum(axis=1)
    draws = uniforms(rng, len(boards)) * totals[:, -1]
    squares = (totals <= draws[:, None]).sum(axis=1)
    return np.where(squares < board.squares, squares, -1)


def sampled_results(agent: Agent, opponent: Agent, seat: str, games: int) -> list[int]:
    """The agent's wins, draws and losses, from random openings that are the same for every agent.

    One that must see a game from its start gets no opening.
    """
    board, rng = agent.board, stream(0, "openings", opponent.name, seat)
    counts = np.zeros((board.squares + 1, board.squares + 1, 3), dtype=np.int64)
    plies = 0 if agent.needs_whole_games else min(OPENING_PLIES, 2 * board.line - 2)
    while (done := int(counts.sum())) < games:
        now = 1 if agent.needs_whole_games else min(games - done, BATCH)
        with agent.new_game() as own:
            answers = (own, opponent.sample) if seat == "X" else (opponent.sample, own)
            _play_by_asking(board, answers, now, rng, counts, plies)
    results: list[int] = counts.sum(axis=(0, 1)).tolist()
    return results if seat == "X" else results[::-1]


def _play_by_asking(
    board: Board,
    answers: tuple[Answer, Answer],
    games: int,
    rng: Rng,
    counts: Ints,
    random_plies: int = 0,
) -> None:
    """Play games side by side, and add to the counts by opening square, length and result."""
    boards, plies = np.zeros((games, board.squares), dtype=np.int8), 0
    while len(boards):
        answer = Player("random", board).answer if plies < random_plies else answers[plies % 2]
        squares = draw_squares(board, answer, boards, rng)
        if plies == 0:
            openings = squares
        moved = squares >= 0
        np.add.at(counts[:, plies, 0 if plies % 2 else 2], openings[~moved], 1)
        boards, plies = rules.after(boards[moved], squares[moved]), plies + 1
        over = ~rules.legal_squares(board, boards).any(axis=1)
        results = rules.results(board, boards[over])
        np.add.at(counts[:, plies], (openings[moved][over], 1 - results), 1)
        boards, openings = boards[~over], openings[moved][~over]


def _record(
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
