"""Agents and pages for the tests, made in this process."""

import base64
import json
import re
import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from noughts.agents.catalog import player
from noughts.core.graph import graph_of
from noughts.core.odds import odds_by_seat
from noughts.games.lines.board import Board
from noughts.judging.judge import proof_record
from noughts.learning.catalog import make_learner
from noughts.learning.training import Training
from noughts.reporting.site.page import agent_page, class_page, failed_entry, judged_entry
from noughts.reporting.site.training import Run, training_page

from helpers import explained

HOSTILE = "</script><img src=x onerror=alert(1)>&amp;#{{7*7}}"


def graph_for(board="3x3x3"):
    return graph_of(Board.model_validate(board))


def fixed(name, board="3x3x3", called=None, **changes):
    return replace(player(name, graph_for(board)), name=called or name, **changes)


def first_free(board="3x3x3", name="first.py"):
    """It takes its first legal square, and so never has a choice."""
    graph = graph_for(board)
    policy = np.zeros(len(graph.child))
    policy[graph.first[:-1][graph.playable]] = 1
    return fixed("random", board, name, policy=policy)


def entry_of(agent):
    return judged_entry(explained(agent, opponents=["random"]), agent)


def page_of(agent):
    return agent_page(agent.graph.game, entry_of(agent))


def run_of(agents, learner=None, name="mine", **columns):
    """A run whose checkpoints are these agents, by their episodes."""
    graph = next(iter(agents.values())).graph
    table = pd.DataFrame({"episodes": n, **proof_record(agent)} for n, agent in agents.items())
    table = table.assign(**{"games_played": table["episodes"], **columns})
    table["relapse"] = table["secures_value"].cummax() & ~table["secures_value"]
    random = player("random", graph).policy
    odds = pd.DataFrame(
        {"episodes": n, "opponent": "random", "seat": seat, **found._asdict()}
        for n, agent in agents.items()
        for seat, found in odds_by_seat(graph, agent.policy, random).items()
    )
    learner = learner or make_learner({"method": "monte-carlo"})
    return Run(name, learner, 1, table, odds)


def run_page(agents, learner=None, name="mine"):
    graph = next(iter(agents.values())).graph
    return training_page(graph, run_of(agents, learner, name), agents.get)


@cache
def trained(schedule=(0, 100, 3000, 400_000)):
    training, agents = Training(graph_for(), make_learner({"method": "monte-carlo"}), 1), {}
    for episodes in schedule:
        training.advance_to(episodes)
        agents[episodes] = training.agent("checkpoint")
    return agents


def opening_with(chances, name="bot.py", **changes):
    """It opens on the first squares with these chances, and goes on as `first_free`."""
    agent = first_free(name=name)
    agent.policy[:9] = [*chances, *[0] * (9 - len(chances))]
    return replace(agent, **changes)


@cache
def training_html():
    return run_page(trained(), name=HOSTILE)


@cache
def agent_html():
    caveats = (f"If it plays the first of its best moves, it is unbeatable. {HOSTILE}",)
    name = f"submissions/a-long-name/{HOSTILE}.py:move"
    return page_of(fixed("heuristic", called=name, caveats=caveats, notes=(HOSTILE,)))


@cache
def class_entries():
    return [
        entry_of(first_free(name="subs/10.py")),
        entry_of(fixed("perfect", called="subs/9.py")),
        failed_entry("__proto__", f"move raised {HOSTILE}"),
        entry_of(fixed("cpu2", called=HOSTILE)),
    ]


@cache
def class_html():
    return class_page(graph_for().game, class_entries())


PAGES = {"training": training_html, "agent": agent_html, "class": class_html}


def unpack(text):
    return json.loads(zlib.decompress(base64.b64decode(text)))


def packs(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])
