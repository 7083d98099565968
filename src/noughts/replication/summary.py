"""A run's summary, followed by what its tables say of the write-ups."""

from pathlib import Path
from typing import Any

import pandas as pd

from noughts.replication import published, two_bots
from noughts.replication.claims import BOTH_MILESTONES, NOT_RUN, VERDICTS, learning_claims
from noughts.reporting import stat_sheet, summary
from noughts.reporting.summary import Tables, render
from noughts.reporting.tables import RESULTS


def headlines(found: Tables, run: dict[str, Any]) -> list[str]:
    ours = [*summary.headlines(found, run), _replay(found), _verdicts(found), *run["notes"]]
    return [line for line in ours if line]


def readme(found: Tables, run: dict[str, Any]) -> str:
    players = set(found["players"]["player"]) if "players" in found else set()
    has_bots = "two_bots" in found and {"cpu1", "cpu2"} <= players
    sheets = two_bots.sheets_from(found["two_bots"]) if has_bots else []
    return summary.readme(found, run) + render(
        "write_ups.md.j2",
        folder=Path(__file__).parent,
        claims=_tested(found),
        replay=_replay(found),
        verdicts=_verdicts(found),
        matches=[(sheet, stat_sheet.sheet_tables(sheet)) for sheet in sheets],
        sheet_key=stat_sheet.key_to(sheets[0]) if sheets else "",
    )


def _replay(found: Tables) -> str:
    runs = found.get("random_games", pd.DataFrame({"generator": []}))
    same = [
        row[result] == printed
        for _, row in runs[runs["generator"] == "r"].iterrows()
        for result, printed in zip(
            RESULTS, published.RANDOM_GAMES[row["variation"], row["games"]], strict=True
        )
    ]
    if not same:
        return ""
    return f"R's generator reproduces {sum(same)} of the post's {len(same)} counts exactly."


def _tested(found: Tables) -> pd.DataFrame:
    """A study that can test no claim about learning is about something else, and shows none."""
    if "claims" not in found:
        return pd.DataFrame()
    claims = found["claims"]
    tested: pd.DataFrame = claims[claims["verdict"] != NOT_RUN]
    about_learning = [claim.claim for claim in learning_claims({})]
    return tested if tested["claim"].isin(about_learning).any() else tested[:0]


def _verdicts(found: Tables) -> str:
    if (claims := _tested(found)).empty:
        return ""
    tally = claims["verdict"].value_counts()
    parts = [f"{tally[verdict]} {verdict}" for verdict in VERDICTS if verdict in tally]
    text = f"Verdicts on {len(claims)} published claims: {', '.join(parts)}."
    both = claims.set_index("claim")["found"].get(BOTH_MILESTONES)
    if both is None:
        return text
    text += f" The published run was {BOTH_MILESTONES.lower()}; its learner is {both}."
    return text + (" This run is both." if _meets_both(found) else "")


def _meets_both(found: Tables) -> bool:
    if "checkpoints" not in found:
        return False
    by_games = found["checkpoints"].set_index("episodes")
    safe = by_games["unbeatable"].get(published.UNBEATABLE_FROM)
    return bool(safe and by_games["perfect"].get(published.PERFECT_FROM))
