"""An agent as plain data, to come back from a child process without a pickle."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.agents.agent import Agent, Alternative
from noughts.game.graph import Graph


def packed(agent: Agent) -> dict[str, Any]:
    return {
        "arrays": [_text(array) for array in (agent.ratings, agent.policy, agent.known)],
        "words": [agent.seats, agent.notes, agent.caveats],
        "alternatives": [(*other[:2], _text(other.policy)) for other in agent.alternatives],
        "fouls": [(int(position), int(square)) for position, square in agent.fouls.items()],
        "histories": list(agent.histories.items()),
    }


def unpacked(parcel: dict[str, Any], name: str, graph: Graph) -> Agent:
    ratings, policy, known = map(_array, parcel["arrays"])
    seats, notes, caveats = map(tuple, parcel["words"])
    others = tuple(Alternative(a, b, _array(text)) for a, b, text in parcel["alternatives"])
    histories = {move: tuple(squares) for move, squares in parcel["histories"]}
    fouls = dict(parcel["fouls"])
    return Agent(
        name, graph, ratings, policy, known > 0, seats, notes, caveats, others, fouls, histories
    )


def _text(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.astype(np.float64).tobytes(), 1)).decode()


def _array(text: str) -> NDArray[np.float64]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text))).copy()
