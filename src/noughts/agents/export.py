"""An agent's ratings as CSV, which reads back as an agent that plays the same."""

from collections.abc import Iterator

import numpy as np

from noughts.agents.agent import TableAgent
from noughts.core.policy import greedy
from noughts.games.lines.board import SEATS
from noughts.support.arrays import Floats
from noughts.support.errors import InputError


def csv_lines(agent: TableAgent) -> Iterator[str]:
    """Every move of every position where it has a say, in digits enough to keep ties exact."""
    graph, ratings = agent.graph, _decisive_ratings(agent)
    says = agent.known | graph.any_move(agent.policy == 0)
    listed = np.zeros_like(says)
    for seat in agent.seats:
        own = np.flatnonzero(graph.turn == SEATS[seat])
        listed[own] = says[own]
        # A file with no position for a seat would read back as an agent for the other alone.
        listed[own[0]] |= not listed[own].any()
    board, squares, values = graph.board, (graph.square + 1).tolist(), ratings.tolist()
    if board.gravity:
        squares = [f"{square},{board.column_of(square)}" for square in squares]
    yield "board,square,column,value\n" if board.gravity else "board,square,value\n"
    for position in np.flatnonzero(listed).tolist():
        text = board.text(graph.code[position])
        for move in graph.moves(position):
            yield f"{text},{squares[move]},{values[move]!r}\n"


def _decisive_ratings(agent: TableAgent) -> Floats:
    """Where a tie rule picks among equals, the pick is raised by the least step that there is."""
    graph, played = agent.graph, agent.policy > 0
    picks = graph.any_move((greedy(graph, agent.ratings) > 0) != played)
    raised = played & graph.per_move(picks)
    ratings = np.where(raised, np.nextafter(agent.ratings, np.inf), agent.ratings)
    if not np.allclose(greedy(graph, ratings), agent.policy):
        raise InputError(
            f"{agent.name} plays some moves more often than others, or illegal ones, which a table "
            "of best values can't express. Verify it directly."
        )
    return ratings
