"""The quick form of the proof that a study uses, beside the proof itself."""

import numpy as np
import pytest

from noughts.agents.catalog import player
from noughts.core.game import SEATS
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.core.odds import greedy, odds_by_seat
from noughts.core.proof import GreedyProver, prove

from variants import SMALL_BOARDS


@pytest.mark.parametrize("board", SMALL_BOARDS, ids=lambda board: board.name)
def test_it_agrees_with_the_proof_and_the_odds(board):
    graph, rng = graph_of(board), np.random.default_rng(0)
    value, entry = minimax(graph), rng.permutation(len(graph.child)).astype(np.int32)
    prover, random = GreedyProver(graph, value), player("random", graph).policy
    for slips in (0, 0.002, 0.02, 0.2, 1) * 3:
        ratings = graph.per_move(graph.turn) * value[graph.child] + 0.5 * (
            rng.random(len(entry)) < 0.5
        )
        ratings += 3 * (rng.random(len(entry)) < slips)
        policy = greedy(graph, ratings)
        proofs = [prove(graph, value, policy, seat) for seat in SEATS]
        assert prover(ratings[np.argsort(entry)], entry) == (
            sum(proof.suboptimal for proof in proofs),
            all(proof.unbeatable for proof in proofs),
            all(proof.secures_value for proof in proofs),
            pytest.approx(odds_by_seat(graph, policy, random)["both"].win, abs=1e-12),
        )
