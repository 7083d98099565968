"""Many seeds of one learner, each proved and evaluated along the way."""

from collections.abc import Iterator, Sequence

import numpy as np

from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.game.solver import minimax
from noughts.judging.odds import odds_by_seat
from noughts.judging.proof import prove
from noughts.learning.learner import Learner
from noughts.learning.training import Training
from noughts.players.catalog import OPPONENTS, player
from noughts.support.arrays import Floats, Ints, Records

_MEASURES = [
    ("seed", "i8"),
    ("episodes", "i8"),
    ("positions_known", "i8"),
    ("suboptimal", "i8"),
    ("unbeatable", "?"),
    ("secures_value", "?"),
    *((f"{outcome}_{name}", "f8") for name in OPPONENTS for outcome in ("win", "loss")),
]


def study_runs(graph: Graph, learner: Learner, seeds: range, grid: Sequence[int]) -> Records:
    """What each run has reached at each point of the grid, shape (seeds, grid)."""
    value = minimax(graph)
    opponents = [player(name, graph).policy for name in OPPONENTS]
    training = Training(graph, learner, seeds[0])

    def run(seed: int) -> Iterator[tuple[float, ...]]:
        training.restart(seed)
        judged = None
        for episodes in grid:
            training.advance_to(episodes)
            policy = greedy(graph, training.ratings())
            if judged is None or not np.array_equal(policy, judged):
                judged, found = policy, _judge(graph, value, policy, opponents)
            yield seed, episodes, int(training.known().sum()), *found

    return np.stack([np.array(list(run(seed)), dtype=_MEASURES) for seed in seeds])


def _judge(graph: Graph, value: Ints, policy: Floats, opponents: list[Floats]) -> tuple[float, ...]:
    proofs = [prove(graph, value, policy, seat) for seat in SEATS]
    odds = [odds_by_seat(graph, policy, opponent)["both"] for opponent in opponents]
    return (
        sum(proof.suboptimal for proof in proofs),
        all(proof.unbeatable for proof in proofs),
        all(proof.secures_value for proof in proofs),
        *(chance for both in odds for chance in (both.win, both.loss)),
    )
