"""Each claim of the five sources that our results could refute, with a verdict."""

from typing import Any

import pandas as pd

from noughts.replication.claims import exact, learning
from noughts.replication.claims.verdicts import Claim
from noughts.support.arrays import Records


def claims_table(
    facts: dict[str, Any], replay: pd.DataFrame, runs: dict[str, Records]
) -> pd.DataFrame:
    """`runs` holds the study's unchanged built-in learners."""
    by_source = {
        "Sarr": exact.random_games(replay, facts),
        "Takami": exact.two_bots(facts),
        "Kulm": exact.console_game(facts),
        "jacobenget": exact.blind_planner(facts),
        "Beat it before it learns": [*exact.untrained(facts), *learning.claims(runs)],
    }
    rows = [(source, *claim) for source, claims in by_source.items() for claim in claims]
    return pd.DataFrame(rows, columns=["source", *Claim._fields])
