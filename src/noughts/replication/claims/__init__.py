"""Each claim of the five sources that our results could refute, with a verdict."""

import pandas as pd

from noughts.core.graph import Graph
from noughts.replication.claims import exact, learning
from noughts.replication.claims.verdicts import Claim
from noughts.support.arrays import Records


def claims_table(graph: Graph, replay: pd.DataFrame, runs: dict[str, Records]) -> pd.DataFrame:
    """`runs` holds the study's unchanged built-in learners."""
    by_source = {
        "Sarr": exact.random_games(replay, graph),
        "Takami": exact.two_bots(graph),
        "Kulm": exact.console_game(graph),
        "jacobenget": exact.blind_planner(graph),
        "Beat it before it learns": [*exact.untrained(graph), *learning.claims(runs)],
    }
    rows = [(source, *claim) for source, claims in by_source.items() for claim in claims]
    return pd.DataFrame(rows, columns=["source", *Claim._fields])
