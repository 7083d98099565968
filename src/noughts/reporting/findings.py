"""What the tables show, in sentences that stay true under any settings."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from noughts.reporting import crossings
from noughts.reporting.tables import RESULTS
from noughts.support.wording import count, listed, percent


def is_drawn_game(proofs: pd.DataFrame) -> bool:
    return bool(proofs["best_play"].iloc[0] == "draw")


def goal(proofs: pd.DataFrame) -> str:
    """The most that can be proved of an agent: where one side has a forced win, the other loses."""
    return "unbeatable" if is_drawn_game(proofs) else "sure of the game's value"


def lasting(checkpoints: pd.DataFrame, column: str) -> int | None:
    """The first checkpoint from which `column` is true to the end."""
    (start,) = crossings.lasting(np.array([checkpoints[column]]), np.array(checkpoints["episodes"]))
    return int(start) if np.isfinite(start) else None


def games_played(checkpoints: pd.DataFrame) -> pd.Series:
    """By checkpoint. A learner that has nothing left to learn may stop short of `episodes`."""
    played: pd.Series = checkpoints.get("games_played", checkpoints["episodes"])
    return played.set_axis(checkpoints["episodes"])


def after(checkpoints: pd.DataFrame) -> str:
    return f"After {count(games_played(checkpoints).iloc[-1], 'game')}"


def safety(checkpoints: pd.DataFrame) -> str:
    state = goal(checkpoints)
    if checkpoints["secures_value"].iloc[-1]:
        return f"proved {state} {_from_when(checkpoints, 'secures_value', state)}"
    ending = f"{_short_of_goal(checkpoints)} {after(checkpoints).lower()}"
    return ending + _slips(checkpoints, "secures_value", state)


def training(checkpoints: pd.DataFrame, learner: str) -> str:
    last, played = checkpoints.iloc[-1], games_played(checkpoints).iloc[-1]
    left = count(last["suboptimal"], "sub-optimal position")
    sentences = [
        f"The {learner} learner is {safety(checkpoints)}.",
        f"It is perfect {_from_when(checkpoints, 'perfect', 'perfect')}."
        if last["perfect"]
        else f"It has {left} left{_slips(checkpoints, 'perfect', 'perfect')}.",
    ]
    if played < last["episodes"]:
        sentences.append(
            f"It stopped after {count(played, 'game')} of the {last['episodes']:,} allowed."
        )
    if not is_drawn_game(checkpoints):
        sentences.append(
            f"With best play {last['best_play']}, so no agent is unbeatable in both seats. The"
            " game's value is the most that best play can force from a seat."
        )
    return " ".join(sentences)


def _from_when(checkpoints: pd.DataFrame, column: str, state: str) -> str:
    start = games_played(checkpoints).to_dict()[lasting(checkpoints, column)]
    is_last = start == games_played(checkpoints).iloc[-1]  # so there is no "from then on"
    when = f"at {count(start, 'game')}" if is_last else f"from {count(start, 'game')} on"
    return when + _slips(checkpoints, column, state)


def _slips(checkpoints: pd.DataFrame, column: str, state: str) -> str:
    """The lasting crossing alone would hide that a run got there earlier and fell back."""
    reached, games = checkpoints[column].to_numpy(bool), games_played(checkpoints).to_numpy()
    slips = games[1:][reached[:-1] & ~reached[1:]]
    if not len(slips):
        return ""
    how_often = "" if len(slips) == 1 else f" {len(slips)} times, last"
    return f" (it was {state} at {games[reached][0]:,}, and slipped{how_often} at {slips[-1]:,})"


def standing(snapshots: pd.DataFrame) -> str:
    """Of the last of a user's snapshots."""
    last = snapshots.iloc[-1]
    seats = f" as {last['seats']} alone" if len(last["seats"]) == 1 else ""
    if last.get("stopped_by"):
        return f"undecided{seats}"
    return (goal(snapshots) if last["secures_value"] else _short_of_goal(snapshots)) + seats


def own_agent(snapshots: pd.DataFrame, failed: Collection[str] = ()) -> str:
    """`failed` names the agents of which some snapshot couldn't be judged, perhaps the last."""
    last, relapses = snapshots.iloc[-1], snapshots["snapshot"][snapshots["relapse"]]
    faults = count(last["suboptimal"], "sub-optimal position")
    sentence = f"{last['agent']} is {standing(snapshots)}, with {faults}"
    if last["agent"] in failed:
        sentence += f", in {last['snapshot']}, the last snapshot that could be judged"
    elif len(snapshots) > 1:
        sentence += f", in the last of {len(snapshots)} snapshots"
    return sentence + (f". It relapsed at {listed(relapses)}." if len(relapses) else ".")


def _short_of_goal(proofs: pd.DataFrame) -> str:
    return "beatable" if is_drawn_game(proofs) else "not sure of the game's value"


def final_odds(opponents: pd.DataFrame) -> pd.DataFrame:
    last = opponents["episodes"] == opponents["episodes"].max()
    final: pd.DataFrame = opponents[last & (opponents["seat"] == "both")]
    return final


def odds(opponents: pd.DataFrame, checkpoints: pd.DataFrame) -> str:
    final = final_odds(opponents)
    parts = [
        f"wins {percent(row['win'])} and loses {percent(row['loss'])} against {row['opponent']}"
        + (f" (ceiling {percent(row['ceiling'])})" if row["ceiling"] else "")
        for _, row in final.iterrows()
    ]
    return f"{after(checkpoints)} it {'; '.join(parts)}."


def opening(openings: pd.DataFrame, checkpoints: pd.DataFrame) -> str:
    last = openings[openings["episodes"] == openings["episodes"].max()]
    squares = last["square"][last["played"]].tolist()
    if len(squares) == len(last) > 1:
        return f"{after(checkpoints)} the agent may open with any move"
    return f"{after(checkpoints)} the agent opens on square {listed(squares, 'or')}"


def first_move(random_games: pd.DataFrame) -> str:
    exact = random_games.groupby("variation")["p_x"].first()
    return (
        f"At random, X wins {percent(exact['alternate'])} of games played in turn "
        f"and {percent(exact['fill'])} of boards filled at once"
    )


def convergence(running: pd.DataFrame) -> str:
    last = running[running["games"] == running["games"].max()]
    gap = max((last[n] / last["games"] - last[p]).abs().max() for n, p in RESULTS.items())
    return (
        f"After {count(last['games'].iloc[0], 'game')} the largest error in an estimate is "
        f"{100 * gap:.2f} percentage points"
    )


def strongest(players: pd.DataFrame) -> str:
    best = players[players["mean_score"] == players["mean_score"].max()]
    who = listed(best["player"]) if len(best) <= 3 else count(len(best), "player")
    verb = "has" if len(best) == 1 else "share"
    return f"{who} {verb} the best mean score, {best['mean_score'].iloc[0]:.3f}"


def tournament(players: pd.DataFrame) -> str:
    safe = f"Proved {goal(players)}: {players['secures_value'].sum()} of {len(players)} players"
    return f"In the tournament {strongest(players)}. {safe}."
