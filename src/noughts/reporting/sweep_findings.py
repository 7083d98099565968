"""What a sweep's tables show, in sentences that stay true under any settings."""

import pandas as pd

from noughts.reporting import study_findings
from noughts.reporting.findings import goal, is_counted
from noughts.reporting.measures import cell_name, varied
from noughts.support.wording import count, percent

GAMES = "stays_securing_value"


def measure(sweep: pd.DataFrame) -> str:
    """What cells are judged by. If none has a median count of games, it is how close they came."""
    return GAMES if sweep[GAMES].notna().any() else "mistake_rate"


def faults(sweep: pd.DataFrame) -> str:
    """The column of its learning curves."""
    return "suboptimal" if is_counted(sweep) else "mistake_rate"


def ranked(sweep: pd.DataFrame) -> pd.DataFrame:
    """The best cell first. Of equals, the one with the lower mistake rate at the end."""
    return sweep.sort_values([GAMES, "mistake_rate"], kind="stable")


def title(sweep: pd.DataFrame) -> str:
    best, column = ranked(sweep).iloc[0], measure(sweep)
    who = f"{best['learner']} with {cell_name(best, varied(sweep), ', ')}"
    if column == GAMES:
        text = f"{who} stays {goal(sweep)} from a median of {count(best[GAMES], 'game')}"
    else:
        text = f"{who} ends with a median mistake rate of {percent(best[column])}"
    if len(sweep) == 1:
        return text
    equals = (sweep[column] == best[column]).sum() - 1
    tie = f", tied with {count(equals, 'other')}" if equals else ""
    return f"{text}, the {'fewest' if column == GAMES else 'lowest'} of {len(sweep):,} cells{tie}"


def best_cell(sweep: pd.DataFrame) -> str:
    best, sentences = ranked(sweep).iloc[0], [f"In the sweep, {title(sweep)}."]
    if measure(sweep) != GAMES:
        sentences.append(
            f"{study_findings.given(sweep)}, no cell ends {goal(sweep)} on half its seeds."
        )
    first, fresh = best["first_seed"], best["first_seed"] + best["seeds"]
    if len(sweep) > 1 and first > 1:
        sentences.append(
            f"These are seeds {first} to {fresh - 1}, so they are a fair test of a cell that was "
            "picked on other seeds."
        )
    elif len(sweep) > 1:
        sentences.append(
            "The best cell is flattered by having been picked, as part of its lead may be the luck "
            f"of {count(best['seeds'], 'seed')}. To confirm it on fresh seeds, set "
            f"the sweep's first_seed to {fresh}."
        )
    return " ".join(sentences)
