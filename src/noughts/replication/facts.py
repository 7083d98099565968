"""The exact values that the published claims are measured against."""

from typing import Any

from noughts.agents.catalog import OPPONENTS, player
from noughts.core.graph import Graph
from noughts.core.minimax import minimax, move_values
from noughts.core.odds import Odds, odds_by_seat
from noughts.judging.judge import proof_record
from noughts.judging.verdict import BEST_PLAY


def facts(graph: Graph) -> dict[str, Any]:
    return {
        "best_play": BEST_PLAY[int(minimax(graph)[0])],
        "lines": [[square + 1 for square in line] for line in graph.board.line_squares()],
        "playable": int(graph.playable.sum()),
        "opening_values": move_values(graph)[graph.moves(0)].tolist(),
        "proofs": {n: proof_record(player(n, graph)) for n in ("random", "blind", "blind-draws")},
        "untrained_odds": {name: _odds(graph, "random", name) for name in OPPONENTS},
    }


def _odds(graph: Graph, name: str, opponent: str) -> Odds:
    return odds_by_seat(graph, player(name, graph).policy, player(opponent, graph).policy)["both"]
