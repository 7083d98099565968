"""The tables of the simulation, the training and the tournament."""

import json
from typing import Any

import numpy as np
import pandas as pd

from noughts.reporting.csv_files import VERDICTS
from noughts.reporting.estimates import wilson

Record = dict[str, Any]

# Each result's column of counts, and its column of exact probabilities.
RESULTS = {"x_wins": "p_x", "o_wins": "p_o", "draws": "p_draw"}
_COUNTS = ["positions_known", "suboptimal", "suboptimal_x", "suboptimal_o"]
_COUNTS += ["blunders", "missed_wins"]


def random_games(runs: list[Record]) -> pd.DataFrame:
    table = _counts([{**run, "running_counts": run["running_counts"][-1:]} for run in runs])
    for result in RESULTS:
        table[f"{result}_low"], table[f"{result}_high"] = wilson(table[result], table["games"])
    return table.sort_values(["variation", "generator", "games"], ascending=[False, False, True])


def convergence(runs: list[Record]) -> pd.DataFrame:
    """The running counts of our longest run of each variation."""
    ours = [run for run in runs if run["generator"] != "r"]
    longest = max(sum(run["running_counts"][-1]) for run in ours)
    return _counts([run for run in ours if sum(run["running_counts"][-1]) == longest])


def _counts(runs: list[Record]) -> pd.DataFrame:
    rows = []
    for run in runs:
        p_x, p_draw, p_o = run["exact"]
        for x_wins, draws, o_wins in run["running_counts"]:
            games = x_wins + draws + o_wins
            rows.append(
                (run["variation"], run["generator"], games, x_wins, o_wins, draws, p_x, p_o, p_draw)
            )
    columns = ["variation", "generator", "games", *RESULTS, *RESULTS.values()]
    return pd.DataFrame(rows, columns=columns)


def checkpoints(proofs: list[Record]) -> pd.DataFrame:
    """One row per proof, in order. A relapse is an unsafe checkpoint after a safe one."""
    table = _proofs(proofs).drop(columns=["opening", "opening_squares", "verdict"], errors="ignore")
    safe = table["secures_value"]
    table["relapse"] = (safe.fillna(False).cummax() & ~safe.fillna(True)).astype(bool)
    for late in table.columns.intersection(["games_played", "evidence", "stopped_by"]):
        table[late] = table.pop(late)  # last, so that the other columns keep their places
    rate, sampled = table.pop("mistake_rate").astype(float), table.pop("positions_sampled")
    low, high = wilson(rate * sampled.astype(float), sampled.astype(float))
    table["mistake_rate"] = rate
    table["mistake_rate_low"] = np.where(sampled.isna(), rate, low)  # if exact, the rate itself
    table["mistake_rate_high"] = np.where(sampled.isna(), rate, high)
    for count in ("positions_walked", "corrections"):
        table[count] = table.pop(count).astype("Int64")
    if "notes" in table:
        table["notes"] = table.pop("notes")
    return table


def agent_checkpoints(records: list[Record]) -> pd.DataFrame:
    """The same table for each of a user's agents."""
    series: dict[str, list[Record]] = {}
    for record in records:
        labels = {key: record[key] for key in ("agent", "snapshot", "episodes")}
        stop = {"stopped_by": record["proof"].get("stopped_by", "")}
        series.setdefault(record["agent"], []).append(labels | record["proof"] | stop)
    return pd.concat(map(checkpoints, series.values()))


def agent_opponents(records: list[Record]) -> pd.DataFrame:
    rows = [
        {"agent": record["agent"], "episodes": record["episodes"], **row}
        for record in records
        for row in record["odds"]
    ]
    return _with_intervals(pd.DataFrame(rows))


def _with_intervals(odds: pd.DataFrame) -> pd.DataFrame:
    """Odds that come from a number of `games`, and so aren't exact."""
    for result in ("win", "loss") if "games" in odds else ():
        ends = wilson((odds[result] * odds["games"]).round(), odds["games"])
        odds[f"{result}_low"], odds[f"{result}_high"] = ends
    return odds


def _proofs(proofs: list[Record]) -> pd.DataFrame:
    """A cell is empty for a seat that isn't played, or for what is undecided."""
    table, counts = pd.DataFrame(proofs), dict.fromkeys(_COUNTS, "Int64")
    for line in table.columns.intersection(["losing_line_x", "losing_line_o"]):
        table[line] = table[line].map(_line_as_text)
    return table.astype(counts | dict.fromkeys(table.columns.intersection(VERDICTS), "boolean"))


def _line_as_text(line: Any) -> Any:
    """A list of moves becomes JSON, as their names may hold spaces and commas."""
    if not isinstance(line, list):
        return line
    return json.dumps(line, ensure_ascii=False) if line else ""


def opponents(odds: list[list[Record]], ceilings: list[Record]) -> pd.DataFrame:
    known = {(row["opponent"], row["seat"]): row["ceiling"] for row in ceilings}
    table = pd.DataFrame([row for rows in odds for row in rows])
    best = [known.get(pair) for pair in zip(table["opponent"], table["seat"], strict=True)]
    table.insert(list(table).index("loss") + 1, "ceiling", np.array(best, float))
    return _with_intervals(table)


def openings(proofs: list[Record]) -> pd.DataFrame:
    rows = [
        (proof["episodes"], square, rating, rating == max(proof["opening"]))
        for proof in proofs
        for square, rating in zip(proof["opening_squares"], proof["opening"], strict=True)
    ]
    return pd.DataFrame(rows, columns=["episodes", "square", "rating", "played"])


def pairings(results: Record) -> pd.DataFrame:
    return pd.DataFrame(results["pairings"])


def players(results: Record) -> pd.DataFrame:
    """Strongest first. A score is 1 for a win and ½ for a draw, averaged over all its pairings."""
    games = pairings(results)
    if games["x"].nunique() > 1:
        games = games[games["x"] != games["o"]]
    x_score = games["p_x"] + games["p_draw"] / 2
    scores = pd.concat([x_score.set_axis(games["x"]), (1 - x_score).set_axis(games["o"])])
    table = _proofs(results["players"])
    table.insert(1, "mean_score", table["player"].map(scores.groupby(level=0).mean()).round(9))
    return table.sort_values("mean_score", ascending=False, kind="stable")
