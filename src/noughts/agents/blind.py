"""The blind planner as a tic-tac-toe player."""

import numpy as np

from noughts.agents.planner import DRAWS, GOES_ON, LOSES, WINS, OpaqueGame, plan
from noughts.game.graph import Graph
from noughts.game.policy import mend_ties
from noughts.support.arrays import Floats


def blind(graph: Graph) -> Floats:
    """As published: a draw is no better than a loss."""
    return mend_ties(graph, plan(_hide_board(graph), 0.0))


def blind_draws(graph: Graph) -> Floats:
    """The same planner, with a draw worth half a win."""
    return mend_ties(graph, plan(_hide_board(graph), 0.5))


def _hide_board(graph: Graph) -> OpaqueGame:
    for_mover = -graph.turn * graph.result
    on_arrival = np.select(
        [graph.playable, for_mover > 0, for_mover < 0], [GOES_ON, WINS, LOSES], DRAWS
    )
    return OpaqueGame(graph.first, on_arrival.astype(np.int8)[graph.child], graph.child)
