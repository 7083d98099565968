"""An n-tuple agent as a script that the page loads on demand. network.js plays it.

It is a script, and not a data file, since a page that is opened from disk may load nothing else.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.symmetry import symmetries
from noughts.learning.methods.n_tuple import NTuple
from noughts.learning.training import Training
from noughts.reporting.site.markup import deflated
from noughts.support.arrays import Bools
from noughts.support.digests import digest


def weights_script(run: Training, corrections: Mapping[tuple[int, int], Bools]) -> tuple[str, str]:
    """The script, and a digest by which a page knows it from that of another run."""
    learner, state = run.learner, run.model.state()
    assert isinstance(learner, NTuple)
    assert isinstance(run.game, Board)
    mover, other, total = (state[f"table.{name}"] for name in ("mover", "other", "total"))
    fixed = rules.movers_first(*np.array(list(corrections), np.uint64).reshape(-1, 2).T)
    fixes = rules.pack(np.array(list(corrections.values()), np.bool_).reshape(-1, run.game.squares))
    network = {
        "lookahead": learner.lookahead,
        "images": symmetries(run.game)[: None if learner.symmetry else 1].tolist(),
        "codes": _packed(state["codes"], "<u4"),
        "weights": _packed(state["weights"], "<i2"),
        "table": _by_position(mover, other, total, "<i4"),
        "corrections": _by_position(*fixed, fixes, "<u8"),
    }
    text = json.dumps(network)
    name = digest(text)
    return f'receiveWeights("{name}", {text});\n', name


def _by_position(
    mover: NDArray[Any], other: NDArray[Any], values: NDArray[Any], kind: str
) -> dict[str, str]:
    """In order, for a binary search."""
    order = np.lexsort((other, mover))
    return {
        "mover": _packed(mover[order], "<u8"),
        "other": _packed(other[order], "<u8"),
        "values": _packed(values[order], kind),
    }


def _packed(array: NDArray[Any], kind: str) -> str:
    return deflated(array.astype(kind).tobytes())
