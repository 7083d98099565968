"""An agent's ratings as CSV."""

from collections.abc import Iterator

import numpy as np

from noughts.game.agent import Agent
from noughts.game.board import SEATS


def csv_lines(agent: Agent) -> Iterator[str]:
    """Every move of every position that it knows, in digits enough to keep ties exact."""
    graph, board, listed = agent.graph, agent.graph.board, agent.known.copy()
    for seat in agent.seats:
        own = np.flatnonzero(graph.turn == SEATS[seat])
        # A file with no position for a seat would read back as an agent for the other alone.
        listed[own[0]] |= not listed[own].any()
    yield "board,square,value\n"
    for position in np.flatnonzero(listed).tolist():
        text = board.text(graph.code[position])
        for move in graph.moves(position):
            yield f"{text},{graph.square[move] + 1},{float(agent.ratings[move])!r}\n"
