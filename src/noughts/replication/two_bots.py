"""Aidan Takami's match between two bots, as a table and back as stat sheets."""

import pandas as pd

from noughts.agents.catalog import player
from noughts.core.graph import Graph
from noughts.judging.arena import stat_sheet
from noughts.replication.published import MATCH_GAMES
from noughts.reporting.tables import RESULTS, Record


def table(graph: Graph, seed: int) -> pd.DataFrame:
    """The published match, and the same with the best safe answer to `cpu2` in place of `cpu1`."""
    prey = player("cpu2", graph)
    challengers = [player(name, graph) for name in ("cpu1", "hunter:cpu2")]
    return _flattened([stat_sheet(agent, prey, MATCH_GAMES, seed) for agent in challengers])


def _flattened(sheets: list[Record]) -> pd.DataFrame:
    """A row per seating, and under it one per length of game and one per opening square."""
    rows = []
    for seating in (seating for sheet in sheets for seating in sheet["seatings"]):
        parts = [
            ("all", None, seating),
            *(("plies", part["plies"], part) for part in seating["lengths"]),
            *(("opening", part["square"], part) for part in seating["openings"]),
        ]
        for by, group, part in parts:
            figures = {key: part[key] for key in (*RESULTS.values(), "games", *RESULTS)}
            rows.append({"x": seating["x"], "o": seating["o"], "by": by, "group": group, **figures})
    return pd.DataFrame(rows).astype({"group": "Int64"})


def sheets_from(table: pd.DataFrame) -> list[Record]:
    """The stat sheets that the table holds."""
    seatings = []
    for _, rows in table.groupby(["x", "o"], sort=False):
        by = {key: part.to_dict("records") for key, part in rows.groupby("by")}
        lengths = [{**part, "plies": int(part["group"])} for part in by["plies"]]
        starts = [{**part, "square": int(part["group"])} for part in by["opening"]]
        seatings.append({**by["all"][0], "lengths": lengths, "openings": starts})
    return [
        {"players": [x["x"], x["o"]], "games": x["games"] + o["games"], "seatings": [x, o]}
        for x, o in zip(seatings[::2], seatings[1::2], strict=True)
    ]
