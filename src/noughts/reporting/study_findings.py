"""What the study's tables show, in sentences that stay true under any settings."""

import pandas as pd

from noughts.replication.claims.verdicts import VERDICTS
from noughts.reporting.findings import goal
from noughts.support.wording import count, listed, percent


def games(row: pd.Series, column: str = "stays_securing_value") -> str:
    """A median number of games with its interval. An empty value was not reached in time."""

    def shown(value: float) -> str:
        return f"over {row['episodes']:,}" if pd.isna(value) else f"{value:,.0f}"

    if pd.isna(row[f"{column}_low"]):
        return shown(row[column])
    return f"{shown(row[column])} ({shown(row[f'{column}_low'])} to {shown(row[f'{column}_high'])})"


def knowledge(row: pd.Series) -> str:
    shared = [name for name in ("afterstates", "symmetry") if row[name]]
    return listed(shared) if shared else "no shared values"


def quickest(study: pd.DataFrame) -> pd.Series:
    return study.sort_values("stays_securing_value", kind="stable").iloc[0]


def title(study: pd.DataFrame) -> str:
    """The quickest learner, and beside it the quickest that has no help from the rules."""
    best = quickest(study)
    if pd.isna(best["stays_securing_value"]):
        return f"In {count(best['episodes'], 'game')} no learner's median seed is {goal(study)}"
    text = f"With {knowledge(best)}, {best['learner']} is {goal(study)} for good after"
    text += f" a median of {count(best['stays_securing_value'], 'game')}"
    for _, row in _unaided_like(study, best).iterrows():
        if pd.notna(row["stays_securing_value"]):
            text += f"; with none of that, after {row['stays_securing_value']:,.0f}"
    return text


def speed(study: pd.DataFrame) -> str:
    best = quickest(study)
    rows = pd.concat([study.loc[[best.name]], _unaided_like(study, best), _published(study)])
    parts = [
        f"{row['learner']} ({knowledge(row)}) {games(row)}"
        for _, row in rows.drop_duplicates("learner").iterrows()
    ]
    return (
        f"Median games until {goal(study)} for good, over {count(best['seeds'], 'seed')} on the "
        f"fine grid, with 95% intervals: {'; '.join(parts)}."
    )


def aggression(study: pd.DataFrame) -> str:
    best, most = quickest(study), study["win_heuristic"].max()
    boldest = study.loc[study["win_heuristic"] == most, "learner"].tolist()
    if len(boldest) == len(study):
        who = boldest[0] if len(study) == 1 else "every learner"
        return f"Against heuristic, {who} wins {percent(most)}"
    who = listed(boldest) if len(boldest) <= 3 else count(len(boldest), "learner")
    text = f"Against heuristic, {who} {'win' if boldest[1:] else 'wins'} most: {percent(most)}"
    if most > best["win_heuristic"] and pd.notna(best["stays_securing_value"]):
        text += f", where the quickest learner, {best['learner']}, wins "
        text += percent(best["win_heuristic"])
    return text


def band_learner(study: pd.DataFrame) -> pd.Series:
    return pd.concat([_published(study), study]).iloc[0]


def band(study: pd.DataFrame) -> str:
    row = band_learner(study)
    return (
        f"After {count(row['episodes'], 'game')}, {percent(row['share_secures_value'], 0)} of the "
        f"{row['learner']} learner's seeds are {goal(study)} and "
        f"{percent(row['share_perfect'], 0)} are perfect"
    )


def reliability(study: pd.DataFrame) -> str:
    always = (study["share_secures_value"] == 1).sum()
    verb = "is" if always == 1 else "are"
    return (
        f"After {count(study['episodes'].iloc[0], 'game')}, {always} of "
        f"{count(len(study), 'learner')} {verb} {goal(study)} on every seed"
    )


def verdicts(claims: pd.DataFrame) -> str:
    tally = claims["verdict"].value_counts()
    parts = [f"{tally[verdict]} {verdict}" for verdict in VERDICTS if verdict in tally]
    return f"Verdicts on {len(claims)} published claims: {', '.join(parts)}."


def _published(study: pd.DataFrame) -> pd.DataFrame:
    rows: pd.DataFrame = study[study["learner"] == "published"]
    return rows


def _unaided_like(study: pd.DataFrame, best: pd.Series) -> pd.DataFrame:
    """The quickest learner of the same method that shares no values, unless that is `best`."""
    unaided = ~study["afterstates"] & ~study["symmetry"] & (study["method"] == best["method"])
    rows: pd.DataFrame = study[unaided].sort_values("stays_securing_value", kind="stable")
    return rows.head(1).drop(index=[best.name], errors="ignore")
