"""The page of a training run: its checkpoints, the fixed players, a curve and an article."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from noughts.agents.agent import TableAgent
from noughts.agents.catalog import HUNTER, PLAYERS, fits, player
from noughts.game.board import Board
from noughts.game.graph import Graph
from noughts.judging.judge import judge
from noughts.judging.odds import Odds, odds_by_seat
from noughts.judging.verdict import Verdict
from noughts.learning.method import Method
from noughts.reporting import findings
from noughts.reporting.site.curve import Axis, ShareAxis
from noughts.reporting.site.entries import Entry, judged_entry, people_entry
from noughts.reporting.site.page import page_html
from noughts.reporting.site.players import description
from noughts.reporting.site.tree import whole_tree
from noughts.support.wording import count

# An untrained learner has thousands of mistakes, and listing them would take most of the time.
_entry = partial(judged_entry, with_ratings=True, most_mistakes=400)


def training_page(
    graph: Graph,
    name: str,
    learner: Method,
    seed: int,
    agents: Iterable[tuple[int, TableAgent]],
    checkpoints: pd.DataFrame,
    opponents: pd.DataFrame,
) -> str:
    """`agents` gives the episodes and the agent of each row of `checkpoints`, in that order."""
    saved = {episodes: _checkpoint(episodes, agent, opponents) for episodes, agent in agents}
    # Where the whole game is too large to play, fixed players would take long and show little.
    tree = whole_tree(graph)
    players = _fixed_players(graph, opponents["opponent"].unique()) if tree else []
    others = [*players, people_entry(tree)] if tree else []
    run = {"name": name, "learner": learner, "seed": seed, "players": players}
    return _page(graph.board, saved, others, checkpoints, Axis(checkpoints["suboptimal"]), **run)


def searched_training_page(
    name: str,
    learner: Method,
    seed: int,
    verdicts: list[Verdict],
    checkpoints: pd.DataFrame,
    opponents: pd.DataFrame,
) -> str:
    """For a large board. Its curve is the mistake rate, and it replays the losses."""
    saved = {
        episodes: judged_entry(
            verdict, None, name=_after(episodes), odds=_odds(episodes, opponents)
        )
        for episodes, verdict in zip(checkpoints["episodes"].tolist(), verdicts, strict=True)
    }
    run = {"name": name, "learner": learner, "seed": seed, "players": []}
    board, up = Board.model_validate(verdicts[0].board), ShareAxis(checkpoints["mistake_rate"])
    return _page(board, saved, [], checkpoints, up, **run)


def _page(
    board: Board,
    saved: dict[int, Entry],
    others: list[Entry],
    checkpoints: pd.DataFrame,
    up: Axis | ShareAxis,
    **run: Any,
) -> str:
    landmarks = {
        "secure": findings.lasting(checkpoints, "secures_value"),
        "perfect": findings.lasting(checkpoints, "perfect"),
    }
    episodes = list(saved)
    linked = [episodes[-1], *(n for n in landmarks.values() if n is not None), episodes[0]]
    return page_html(
        "training",
        "Learning not to lose",
        board,
        entries=[*saved.values(), *others],
        priority=[
            _opening(list(saved.values())),
            *(saved[n] for n in linked),
            *others,
            *_spread(list(saved.values())),
        ],
        say=findings,
        is_counted=findings.is_counted(checkpoints),
        history=checkpoints.to_dict("records"),
        played=findings.games_played(checkpoints).iloc[-1],
        landmarks=landmarks,
        across=Axis(checkpoints["episodes"]),
        up=up,
        **run,
    )


def _checkpoint(episodes: int, agent: TableAgent, opponents: pd.DataFrame) -> Entry:
    verdict = judge(replace(agent, name=f"checkpoint:{episodes}", notes=()), opponents=())
    return _entry(verdict, agent, name=_after(episodes), odds=_odds(episodes, opponents))


def _after(episodes: int) -> str:
    return f"After {count(episodes, 'game')}"


def _odds(episodes: int, opponents: pd.DataFrame) -> dict[str, Odds]:
    rows = opponents[(opponents["episodes"] == episodes) & (opponents["seat"] == "both")]
    return {r["opponent"]: Odds(r["win"], r["draw"], r["loss"]) for r in rows.to_dict("records")}


def _fixed_players(graph: Graph, opponents: Iterable[str]) -> list[Entry]:
    policies = {name: player(name, graph).policy for name in opponents}

    def entry(agent: TableAgent) -> Entry:
        odds = {n: odds_by_seat(graph, agent.policy, p)["both"] for n, p in policies.items()}
        verdict, about = judge(agent, opponents=()), description(agent.name, graph.board)
        return _entry(verdict, agent, about=about, odds=odds)

    names = [name for name in (*PLAYERS, f"{HUNTER}random") if fits(name, graph.board)]
    return [entry(player(name, graph)) for name in names]


def _opening(saved: list[Entry]) -> Entry:
    """The visitor starts as X, against the hardest opponent that X can still beat."""
    flawed = [entry for entry in saved if entry.seats["O"].tone == "bad" and "O" in entry.losses]
    return (flawed or saved)[-1]


def _spread(entries: list[Entry]) -> list[Entry]:
    """In an order of which any beginning is spread evenly along the list."""
    places = sorted(range(len(entries)), key=lambda place: f"{place:016b}"[::-1])
    return [entries[place] for place in places]
