"""Games between two agents that are asked as they go. There are counts, and no exact odds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from noughts.agents.live import LiveAgent
from noughts.compiled import compiled
from noughts.game import rules
from noughts.judging.matches import seating_record
from noughts.judging.walk import BATCH, legal_chances
from noughts.randomness import Rng, stream, uniform
from noughts.support.arrays import Boards, Floats, Ints


def draw_squares(agent: LiveAgent, boards: Boards, rng: Rng) -> Ints:
    """Per board: a square drawn with the agent's chances, or -1 for a forfeit."""
    # Each game gets an answer of its own, since one glance at a random agent shows one move.
    totals = np.column_stack(legal_chances(agent.board, agent.glance, boards)).cumsum(axis=1)
    draws = _uniforms(len(boards), rng) * totals[:, -1]
    squares = (totals <= draws[:, None]).sum(axis=1)
    return np.where(squares < agent.board.squares, squares, -1)


@compiled
def _uniforms(count: int, rng: Rng) -> Floats:
    return np.array([uniform(rng) for _ in range(count)])


def stat_sheet(
    first: LiveAgent, second: LiveAgent, games: int, seed: int, watch: Callable[[int], None]
) -> dict[str, Any]:
    """As on a listed board, with None for each exact share. `watch` hears how many are done."""
    rng, half = stream(seed, "match"), (games + 1) // 2
    seatings = [
        _seating(first, second, half, rng, watch),
        _seating(second, first, games - half, rng, lambda done: watch(half + done)),
    ]
    return {"players": [first.name, second.name], "games": games, "seatings": seatings}


def _seating(
    x: LiveAgent, o: LiveAgent, games: int, rng: Rng, watch: Callable[[int], None]
) -> dict[str, Any]:
    squares = x.board.squares
    counts = np.zeros((squares + 1, squares + 1, 3), dtype=np.int64)
    # Small rounds first, so that progress shows soon even if an agent is slow.
    while (done := int(counts.sum())) < games:
        now = min(max(8, done), games - done, BATCH)
        watch(done)
        _play(x, o, now, rng, counts)
    return seating_record(x.name, o.name, x.board, np.arange(squares), None, counts)


def _play(x: LiveAgent, o: LiveAgent, games: int, rng: Rng, counts: Ints) -> None:
    """Add to the counts by opening square, by length and by result."""
    board = x.board
    boards, plies = np.zeros((games, board.squares), dtype=np.int8), 0
    while len(boards):
        squares = draw_squares(o if plies % 2 else x, boards, rng)
        if plies == 0:
            openings = squares
        moved = squares >= 0
        np.add.at(counts[:, plies, 0 if plies % 2 else 2], openings[~moved], 1)
        boards, plies = rules.after(boards[moved], squares[moved]), plies + 1
        over = ~rules.legal_squares(board, boards).any(axis=1)
        results = rules.results(board, boards[over])
        np.add.at(counts[:, plies], (openings[moved][over], 1 - results), 1)
        boards, openings = boards[~over], openings[moved][~over]
