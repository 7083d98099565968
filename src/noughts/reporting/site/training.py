"""The page of a training run: its checkpoints, the fixed players, a curve and an article."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from noughts.agents.agent import TableAgent
from noughts.agents.catalog import HUNTER, PLAYERS, player, why_not
from noughts.core.game import Game
from noughts.core.graph import Graph
from noughts.core.odds import Odds, odds_by_seat
from noughts.judging.judge import judge
from noughts.judging.verdict import Verdict
from noughts.learning.method import Method
from noughts.reporting import findings
from noughts.reporting.site.curve import Axis, ShareAxis
from noughts.reporting.site.entries import Entry, judged_entry, people_entry
from noughts.reporting.site.page import page_html
from noughts.reporting.site.players import description
from noughts.reporting.site.tree import fits_whole
from noughts.support.wording import count

_SAMPLED = f"Its odds are from sample games. {findings.RANDOM_OPENINGS}"
# An untrained learner has thousands of mistakes, and listing them would take most of the time.
_entry = partial(judged_entry, with_ratings=True, most_mistakes=400)


class Run(NamedTuple):
    name: str
    learner: Method
    seed: int
    checkpoints: pd.DataFrame
    opponents: pd.DataFrame

    @property
    def played(self) -> dict[int, int]:
        """By checkpoint, the games really played. Those after a run has stopped are left out."""
        rows = findings.as_played(self.checkpoints, self.checkpoints)
        return dict(zip(rows["episodes"].tolist(), rows["games_played"].tolist(), strict=True))

    def about(self, episodes: int) -> dict[str, Any]:
        name = f"After {count(self.played[episodes], 'game')}"
        return {"name": name, "odds": _odds(episodes, self.opponents)}


def training_page(graph: Graph, run: Run, agent_at: Callable[[int], TableAgent]) -> str:
    saved = {}
    for episodes in run.played:
        agent = replace(agent_at(episodes), name=f"checkpoint:{episodes}", notes=())
        saved[episodes] = _entry(judge(agent, opponents=()).verdict, agent, **run.about(episodes))
    # Where the whole game is too large to play, fixed players would take long and show little.
    players = _fixed_players(graph, run.opponents["opponent"].unique()) if fits_whole(graph) else []
    return _page(graph.game, run, saved, [], players)


def searched_training_page(
    run: Run,
    verdicts: dict[int, Verdict],
    networks: dict[int, dict[str, Any]],
    corrected: Verdict | None,
) -> str:
    """For a large board. `corrected` is the verdict on the last checkpoint with its corrections."""
    saved = {
        episodes: replace(
            judged_entry(
                replace(verdicts[episodes], notes=[_SAMPLED]), None, **run.about(episodes)
            ),
            network=networks.get(episodes),
        )
        for episodes in run.played
    }
    last, aided = max(saved), []
    if corrected is not None:
        made = count(run.checkpoints["corrections"].iloc[-1], "correction")
        entry = judged_entry(corrected, None, name=f"{saved[last].name}, with its {made}")
        aided = [replace(entry, network=networks[last] | {"corrected": True})]
    return _page(verdicts[last].game, run, saved, aided, [])


def _page(
    board: Game, run: Run, saved: dict[int, Entry], aided: list[Entry], players: list[Entry]
) -> str:
    history, own = findings.as_played(run.checkpoints, run.checkpoints), list(saved.values())
    is_counted, others = findings.is_counted(history), [*aided, *players, people_entry()]
    landmarks = [findings.lasting(history, column) for column in ("secures_value", "perfect")]
    linked = [own[-1], *(saved[n] for n in landmarks if n is not None), own[0]]
    return page_html(
        "training",
        "Learning not to lose" if findings.is_drawn_game(history) else "Learning to win",
        board,
        entries=[*own, *others],
        priority=[_opening(own), *linked, *others, *_spread(own)],
        run=run,
        players=players,
        story=findings.training(run.checkpoints, run.name, run.learner.repairs),
        say=findings,
        is_counted=is_counted,
        history=history,
        across=Axis(history["games_played"]),
        up=Axis(history["suboptimal"]) if is_counted else ShareAxis(history["mistake_rate"]),
    )


def _odds(episodes: int, opponents: pd.DataFrame) -> dict[str, Odds]:
    rows = opponents[(opponents["episodes"] == episodes) & (opponents["seat"] == "both")]
    return {r["opponent"]: Odds(r["win"], r["draw"], r["loss"]) for r in rows.to_dict("records")}


def _fixed_players(graph: Graph, opponents: Iterable[str]) -> list[Entry]:
    policies = {name: player(name, graph).policy for name in opponents}

    def entry(agent: TableAgent) -> Entry:
        odds = {n: odds_by_seat(graph, agent.policy, p)["both"] for n, p in policies.items()}
        verdict, about = judge(agent, opponents=()).verdict, description(agent.name, graph.game)
        return _entry(verdict, agent, about=about, odds=odds)

    names = [name for name in (*PLAYERS, f"{HUNTER}random") if not why_not(name, graph.game)]
    return [entry(player(name, graph)) for name in names]


def _opening(saved: list[Entry]) -> Entry:
    """The hardest opponent that can be played and still falls short, as O if there is one."""
    playable = [entry for entry in saved if entry.network] or saved
    short = {seat: [e for e in playable if e.seats[seat].tone == "bad"] for seat in "OX"}
    return (short["O"] or short["X"] or playable)[-1]


def _spread(entries: list[Entry]) -> list[Entry]:
    """In an order of which any beginning is spread evenly along the list."""
    places = sorted(range(len(entries)), key=lambda place: f"{place:016b}"[::-1])
    return [entries[place] for place in places]
