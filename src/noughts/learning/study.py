"""Many seeds of one learner, each proved and evaluated along the way."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from noughts.agents.catalog import OPPONENTS, player
from noughts.game.board import SEATS
from noughts.game.graph import Graph
from noughts.game.minimax import minimax
from noughts.judging.odds import odds_by_seat
from noughts.judging.proof import prove
from noughts.learning.method import Method
from noughts.learning.training import Training
from noughts.support.arrays import Floats, Records

_MEASURES = [
    ("seed", "i8"),
    ("episodes", "i8"),
    ("suboptimal", "i8"),
    ("unbeatable", "?"),
    ("secures_value", "?"),
    ("positions_known", "i8"),
    *((f"{outcome}_{name}", "f8") for name in OPPONENTS for outcome in ("win", "loss")),
]


def study_runs(
    graph: Graph,
    learner: Method,
    seeds: range,
    grid: Sequence[int],
    in_full_at: Collection[int] = (),
) -> Records:
    """What each run has reached at each point of the grid, shape (seeds, grid).

    Every point is proved. The odds and the positions known cost more than that, and are taken only
    `in_full_at` those counts and at the end. Elsewhere they are NaN and -1, but for the odds of a
    safe agent against the first opponent, which say whether it has reached the ceiling.
    """
    value = minimax(graph)
    opponents = [player(name, graph).policy for name in OPPONENTS]
    training = Training(graph, learner, seeds[0])

    def measure(in_full: bool) -> tuple[float, ...]:
        policy = training.policy()
        proofs = [prove(graph, value, policy, seat, with_line=False) for seat in SEATS]
        is_safe = all(proof.secures_value for proof in proofs)
        return (
            sum(proof.suboptimal for proof in proofs),
            all(proof.unbeatable for proof in proofs),
            is_safe,
            int(training.known().sum()) if in_full else -1,
            *_chances(graph, policy, opponents if in_full else opponents[:is_safe]),
        )

    def run(seed: int) -> Iterator[tuple[float, ...]]:
        training.restart(seed)
        found: dict[tuple[int, bool], tuple[float, ...]] = {}  # a learner may stop playing
        for episodes in grid:
            training.advance_to(episodes)
            point = training.played, episodes in in_full_at or episodes == grid[-1]
            if point not in found:
                found[point] = measure(in_full=point[1])
            yield seed, episodes, *found[point]

    return np.stack([np.array(list(run(seed)), dtype=_MEASURES) for seed in seeds])


def _chances(graph: Graph, policy: Floats, opponents: list[Floats]) -> list[float]:
    odds = [odds_by_seat(graph, policy, opponent)["both"] for opponent in opponents]
    missing = [np.nan, np.nan] * (len(OPPONENTS) - len(odds))
    return [chance for both in odds for chance in (both.win, both.loss)] + missing
