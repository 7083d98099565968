"""What the study's tables show, in sentences that stay true under any settings."""

import pandas as pd

from noughts.reporting.findings import goal
from noughts.reporting.intervals import FEWEST_SEEDS
from noughts.support.wording import count, listed, percent

_HELP = {"afterstates": "afterstates", "symmetry": "symmetry", "repairs": "starts from the solver"}


def games(row: pd.Series, column: str = "stays_securing_value") -> str:
    """A median number of games with its interval. An empty value was not reached in time."""

    def shown(value: float) -> str:
        return f"over {row['episodes']:,}" if pd.isna(value) else f"{value:,.0f}"

    if pd.isna(row[f"{column}_low"]) or row["seeds"] < FEWEST_SEEDS:
        return shown(row[column])
    return f"{shown(row[column])} ({shown(row[f'{column}_low'])} to {shown(row[f'{column}_high'])})"


def intervals(study: pd.DataFrame) -> str:
    seeds = study["seeds"].iloc[0]
    if seeds < FEWEST_SEEDS:
        return f"Medians over {count(seeds, 'seed')}, too few for a 95% interval"
    return f"Medians over {seeds:,} seeds, with 95% intervals"


def given(study: pd.DataFrame) -> str:
    """Not "after": a learner may stop early."""
    return f"Given up to {count(study['episodes'].iloc[0], 'game')}"


def help_given(row: pd.Series) -> list[str]:
    """What we tell a learner beyond the results of its games and the moves of its opponents."""
    return [words for column, words in _HELP.items() if row[column]]


def named(row: pd.Series) -> str:
    aids = help_given(row)
    return f"{row['learner']} (with {listed(aids)})" if aids else str(row["learner"])


def quickest(study: pd.DataFrame) -> pd.Series:
    return study.sort_values("stays_securing_value", kind="stable").iloc[0]


def title(study: pd.DataFrame) -> str:
    """The quickest learner, and beside it the quickest of its method that is given no help."""
    best = quickest(study)
    if pd.isna(best["stays_securing_value"]):
        return f"{given(study)}, no learner ends {goal(study)} on half its seeds"
    text = f"{named(best)} stays {goal(study)} from a median of "
    text += count(best["stays_securing_value"], "game")
    for _, row in _unaided_like(study, best).iterrows():
        if pd.notna(row["stays_securing_value"]):
            text += f", and {row['learner']}, without, from {row['stays_securing_value']:,.0f}"
    return text


def speed(study: pd.DataFrame) -> str:
    best = quickest(study)
    rows = pd.concat([study.loc[[best.name]], _unaided_like(study, best), _published(study)])
    rows = pd.concat([rows, study]) if len(study) <= 5 else rows  # a few can all be named
    parts = [f"{named(row)} {games(row)}" for _, row in rows.drop_duplicates("learner").iterrows()]
    return (
        f"Games until a run stays {goal(study)}: {'; '.join(parts)}. "
        f"{intervals(study)}, on the fine grid."
    )


def ending(row: pd.Series) -> str:
    """How a learner's median seed ends on a large board."""
    rate = f"a mistake rate of {percent(row['mistake_rate'])}"
    if pd.isna(row["corrections"]):
        return rate
    return f"{count(row['corrections'], 'correction')} and {rate}"


def on_a_large_board(study: pd.DataFrame) -> list[str]:
    parts = [f"{named(row)} ends with {ending(row)}" for _, row in study.iterrows()]
    seeds = study["seeds"].iloc[0]
    basis = "Each is one run" if seeds == 1 else f"These are medians over {seeds:,} seeds"
    return [f"{given(study)}, {'; '.join(parts)}. {basis}.", f"{reliability(study)}."]


def closest(study: pd.DataFrame) -> str:
    best = study.sort_values(["corrections", "mistake_rate"], kind="stable").iloc[0]
    return f"{given(study)}, {best['learner']} ends with {ending(best)}"


def aggression(study: pd.DataFrame) -> str:
    best, most = quickest(study), study["win_heuristic"].max()
    boldest = study.loc[study["win_heuristic"] == most, "learner"].tolist()
    if len(boldest) == len(study):
        who = boldest[0] if len(study) == 1 else "every learner"
        return f"Against heuristic, {who} wins a median of {percent(most)}"
    who = listed(boldest) if len(boldest) <= 3 else count(len(boldest), "learner")
    text = f"Against heuristic, {who} {'win' if boldest[1:] else 'wins'} most, a median of "
    text += percent(most)
    has_no_equal = (study["stays_securing_value"] == best["stays_securing_value"]).sum() == 1
    if most > best["win_heuristic"] and has_no_equal:
        text += f"; the quickest learner, {best['learner']}, wins {percent(best['win_heuristic'])}"
    return text


def band_learner(study: pd.DataFrame) -> pd.Series:
    return pd.concat([_published(study), study]).iloc[0]


def band(study: pd.DataFrame) -> str:
    row = band_learner(study)
    return (
        f"{given(study)}, {percent(row['share_secures_value'], 0)} of the "
        f"{row['learner']} learner's seeds end {goal(study)} and "
        f"{percent(row['share_perfect'], 0)} perfect"
    )


def reliability(study: pd.DataFrame) -> str:
    always = (study["share_secures_value"] == 1).sum()
    if len(study) == 1:
        share = percent(study["share_secures_value"].iloc[0], 0)
        return f"{given(study)}, {share} of the learner's seeds end {goal(study)}"
    verb = "ends" if always == 1 else "end"
    return (
        f"{given(study)}, {always} of "
        f"{count(len(study), 'learner')} {verb} {goal(study)} on every seed"
    )


def _published(study: pd.DataFrame) -> pd.DataFrame:
    rows: pd.DataFrame = study[study["learner"] == "published"]
    return rows


def _unaided_like(study: pd.DataFrame, best: pd.Series) -> pd.DataFrame:
    """The quickest learner of the same method that is given no help, if `best` has some."""
    unaided = ~study[list(_HELP)].any(axis=1) & (study["method"] == best["method"])
    rows: pd.DataFrame = study[unaided].sort_values("stays_securing_value", kind="stable")
    return rows.head(1 if help_given(best) else 0)
