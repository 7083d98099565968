"""Short tables for a paper, each from the CSV file of its name."""

from collections.abc import Callable

import pandas as pd

from noughts.games.lines.board import Board
from noughts.reporting import latex, study_findings, sweep_findings
from noughts.reporting.findings import goal, is_counted
from noughts.reporting.intervals import FEWEST_SEEDS
from noughts.reporting.measures import cell_name, varied
from noughts.support.wording import percent, short

_MOST_ROWS = 20
_GAMES = "stays_securing_value"
_MARKS = {"*": "* Uses afterstates or symmetry.", "†": "† A solver chose where some games started."}
_RUN_HEADINGS = ["Games\nuntil safe", "Mistake\nrate", "Wins vs.\nrandom", "Wins vs.\nheuristic"]


def study(table: pd.DataFrame) -> str:
    if len(table) > _MOST_ROWS:  # so that it is the slowest that are left out
        table = sweep_findings.ranked(table)
    marks = [_marks(row) for _, row in table.iterrows()]
    rows = [
        [row["learner"] + mark, *_run_figures(row)]
        for mark, (_, row) in zip(marks, table.iterrows(), strict=True)
    ]
    keys = [meaning for mark, meaning in _MARKS.items() if mark in "".join(marks)]
    caption = " ".join([f"Learners on {_board(table)}.", _about_runs(table), *keys])
    return _first_rows("study", caption, ["Learner", *_RUN_HEADINGS], rows)


def sweep(table: pd.DataFrame) -> str:
    ranked, settings = sweep_findings.ranked(table), varied(table)
    rows = [[cell_name(row, settings, ", "), *_run_figures(row)] for _, row in ranked.iterrows()]
    caption = f"Settings of {table['learner'].iloc[0]} on {_board(table)}, best first."
    return _first_rows(
        "sweep", f"{caption} {_about_runs(table)}", ["Settings", *_RUN_HEADINGS], rows
    )


def players(table: pd.DataFrame) -> str:
    """The tournament on a board that can be enumerated, where scores are exact."""
    rows = [
        [row["player"], f"{row['mean_score']:.3f}", _proved(row), f"{row['suboptimal']:,}"]
        for _, row in table.iterrows()
    ]
    caption = (
        "Players by their exact mean score against the others, in both seats. A win is 1 and a "
        f"draw ½. Safe means proved {goal(table)}."
    )
    headings = ["Player", "Mean\nscore", "Safe", "Sub-optimal\npositions"]
    return _first_rows("players", caption, headings, rows)


def ratings(table: pd.DataFrame) -> str:
    rows = [
        [
            row["agent"],
            _rating(row["rating"]),
            f"{_rating(row['rating_low'])} to {_rating(row['rating_high'])}",
            f"{row['games']:,}",
            percent(row["score"]),
        ]
        for _, row in table.iterrows()
    ]
    caption = "Bradley–Terry ratings on the Elo scale, from varied openings played in both seats."
    headings = ["Player", "Rating", "95% interval", "Games", "Score"]
    return _first_rows("ratings", caption, headings, rows)


TABLES: dict[str, Callable[[pd.DataFrame], str]] = {
    make.__name__: make for make in (study, sweep, players, ratings)
}


def _first_rows(label: str, caption: str, headings: list[str], rows: list[list[str]]) -> str:
    if len(rows) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS} of {len(rows):,}."
    return latex.table(label, caption, headings, rows[:_MOST_ROWS])


def _marks(row: pd.Series) -> str:
    """The help that a learner was given."""
    return ("*" if row["afterstates"] or row["symmetry"] else "") + ("†" if row["repairs"] else "")


def _board(table: pd.DataFrame) -> Board:
    return Board.model_validate(table["board"].iloc[0])


def _about_runs(table: pd.DataFrame) -> str:
    return (
        f"{study_findings.intervals(table)}. A run is safe once it is proved {goal(table)} and "
        f"stays so. {study_findings.given(table)}, the rates are those at the end, and are "
        f"{'exact' if is_counted(table) else 'sampled'}."
    )


def _run_figures(row: pd.Series) -> list[str]:
    def games(value: float) -> str:
        return f">{short(row['episodes'])}" if pd.isna(value) else short(value)

    text = games(row[_GAMES])
    if row["seeds"] >= FEWEST_SEEDS and pd.notna(row[f"{_GAMES}_low"]):
        text += f" ({games(row[f'{_GAMES}_low'])} to {games(row[f'{_GAMES}_high'])})"
    rates = (row[name] for name in ("mistake_rate", "win_random", "win_heuristic"))
    return [text, *("–" if pd.isna(rate) else percent(rate) for rate in rates)]


def _proved(row: pd.Series) -> str:
    return "yes" if row["secures_value"] else "undecided" if row.get("stopped_by") else "no"


def _rating(value: float) -> str:
    return f"{value:z,.0f}".replace("inf", "∞").replace("-", "−")
