"""A pairing's games as the records of a stat sheet, with what a reader should know of them."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from noughts.agents.agent import Agent, TableAgent
from noughts.game.board import Board
from noughts.judging.arena import Pairing, play_pairing
from noughts.judging.matches import outcome
from noughts.support.wording import count


def stat_sheet(first: Agent, second: Agent, games: int, seed: int) -> dict[str, Any]:
    """Of games from the empty board."""
    no_opening = np.zeros((1, 0), dtype=np.int8)
    pairing = play_pairing(first, second, games, no_opening, seed, is_exact=True)
    records = seatings(first.name, second.name, first.board, pairing)
    return {"players": [first.name, second.name], "games": games, "seatings": records}


def seatings(first: str, second: str, board: Board, pairing: Pairing) -> list[dict[str, Any]]:
    """For each agent as X: the results in all, by length and by opening."""
    return [
        {"x": x, "o": o, **_seating(board, pairing, seating)}
        for seating, (x, o) in enumerate([(first, second), (second, first)])
    ]


def _seating(board: Board, pairing: Pairing, seating: int) -> dict[str, Any]:
    counts = pairing.counts[seating]
    chances = None if pairing.chances is None else pairing.chances[seating]

    def part(index: Any) -> dict[str, Any]:
        return outcome(None if chances is None else chances[index], counts[index])

    def opening(square: int) -> dict[str, int]:
        column = {"column": board.column_of(square)} if board.gravity else {}
        return {"square": square, **column}

    seen = counts if chances is None else chances
    lengths = np.flatnonzero(seen.sum(axis=(0, 2))).tolist()
    squares = np.flatnonzero(seen[:-1].sum(axis=(1, 2))).tolist()
    return {
        **part(...),
        "lengths": [{"plies": n, **part(np.s_[:, n])} for n in lengths],
        "openings": [opening(square + 1) | part(square) for square in squares],
    }


def playing_notes(agent: Agent, opening_plies: int = 0) -> list[str]:
    """What to know before watching an agent play in both seats."""
    notes = [f"{agent.name}: {' '.join(agent.notes)}"] if agent.notes else []
    if len(agent.seats) == 1 and isinstance(agent, TableAgent):
        (seat,) = agent.seats
        notes.append(
            f"{agent.name} is an agent for {seat}. As {'XO'.replace(seat, '')} it plays uniformly "
            "at random wherever it knows nothing."
        )
    if opening_plies and agent.needs_whole_games:
        notes.append(f"{agent.name} must see a game from its start, so its games have no opening.")
    return notes


def faults_of(place: int, pairings: Mapping[tuple[int, int], Pairing]) -> Counter[str]:
    """How the agent at this place in the pairings' keys forfeited, and how often."""
    own = (one.faults[pair.index(place)] for pair, one in pairings.items() if place in pair)
    return sum(own, Counter())


def fault_notes(names: list[str], pairings: Mapping[tuple[int, int], Pairing]) -> list[str]:
    return [
        f"{name} forfeited {count(faults.total(), 'game')}. In the first, {next(iter(faults))}"
        for place, name in enumerate(names)
        if (faults := faults_of(place, pairings))
    ]
