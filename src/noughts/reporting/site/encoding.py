"""Arrays as compact text. templates/site/data.js reads them back."""

import base64
import zlib
from typing import Any

import numpy as np

from noughts.game.agent import Agent
from noughts.game.graph import Graph
from noughts.support.arrays import Ints


def encode_game(graph: Graph) -> dict[str, Any]:
    arrays = ("turn", "result", "first", "square", "child")
    return {
        "arrays": {name: _encode(getattr(graph, name)) for name in arrays},
        "lines": graph.board.line_squares(),
        "playable": int(graph.playable.sum()),
    }


def encode_agent(agent: Agent) -> dict[str, str]:
    """Ratings are only for show. Its moves go separately, so that rounding can't add a tie."""
    return {
        "plays": _encode((agent.policy > 0).astype(np.int16)),
        "hundredths": _encode(np.rint(100 * agent.ratings).astype(np.int16)),
    }


def _encode(numbers: Ints) -> str:
    """Little-endian 16-bit integers, deflated, in base 64."""
    return base64.b64encode(zlib.compress(numbers.astype("<i2").tobytes())).decode()
