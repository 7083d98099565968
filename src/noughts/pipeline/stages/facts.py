"""The exact values that the study and the published claims are measured against."""

from math import comb
from pathlib import Path
from typing import Any

import numpy as np

from noughts.game.graph import Graph
from noughts.game.solver import minimax, move_values
from noughts.game.symmetry import canonical_positions
from noughts.judging.odds import Odds, odds_by_seat
from noughts.judging.records import BEST_PLAY, proof_record
from noughts.judging.verdict import ceiling
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.players.catalog import OPPONENTS, player


def facts(graph: MappedGraph, found: Path) -> None:
    on_any_board = {
        "best_play": BEST_PLAY[int(minimax(graph)[0])],
        "ceilings": {
            name: ceiling(graph, player(name, graph).policy)["both"] for name in OPPONENTS
        },
    }
    write_json(found, on_any_board | (_for_claims(graph) if graph.board.is_standard else {}))


def _for_claims(graph: Graph) -> dict[str, Any]:
    squares = graph.board.squares
    return {
        "lines": [[square + 1 for square in line] for line in graph.board.line_squares()],
        "positions": len(graph.code),
        "playable": int(graph.playable.sum()),
        "up_to_symmetry": len(np.unique(canonical_positions(graph))),
        # X has as many marks as O or one more, even if play went on after a win.
        "turn_counted_boards": sum(comb(squares, n) * comb(n, n // 2) for n in range(squares + 1)),
        "opening_values": move_values(graph)[:squares].tolist(),
        "proofs": {n: proof_record(player(n, graph)) for n in ("random", "blind", "blind-draws")},
        "untrained_odds": {name: _odds(graph, "random", name) for name in OPPONENTS},
        "odds_against_cpu2": {n: _odds(graph, n, "cpu2") for n in ("cpu1", "hunter:cpu2")},
    }


def _odds(graph: Graph, name: str, opponent: str) -> Odds:
    return odds_by_seat(graph, player(name, graph).policy, player(opponent, graph).policy)["both"]
