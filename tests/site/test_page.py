"""The page's words, contents and size. These need no browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from markupsafe import Markup
from pages import (
    PAGES,
    entry_of,
    first_free,
    fixed,
    graph_for,
    opening_with,
    packs,
    page_of,
    run_page,
    unpack,
)

from noughts.learning.catalog import make_learner
from noughts.reporting.site import page, tree
from noughts.reporting.site.curve import Axis
from noughts.reporting.site.entries import failed_entry
from noughts.reporting.site.verdicts import class_page
from noughts.support.errors import InputError

pytestmark = pytest.mark.xdist_group("site")


@pytest.fixture
def replays_only(monkeypatch):
    monkeypatch.setattr(tree, "MOST_MOVES", 0)


def prose(html):
    text = Markup(html[html.index("<main>") : html.index("</main>")]).striptags()
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


@pytest.mark.usefixtures("replays_only")
@pytest.mark.parametrize(
    ("board", "history", "columns", "sentences"),
    [
        (
            "3x3x3",
            {0: "random"},
            {},
            [
                "it has yet to play a game. It can still be beaten",
                "saved once. Before any training it had 3,191 sub-optimal positions",
                "At no checkpoint is it unbeatable.",
            ],
        ),
        (
            "3x3x3",
            {1: "cpu2", 10: "perfect", 20: "cpu2", 3000: "perfect"},
            {},
            ["From 3,000 games on", "is perfect from 3,000 games.", "relapse is at 20 games."],
        ),
        ("3x3x3", {10: "perfect", 20: "cpu2"}, {}, ["It doesn't stay unbeatable."]),
        ("3x3x3", {10: "perfect"}, {"perfect": False, "suboptimal": 2}, ["doesn't end up perfect"]),
        (
            "3x3x3",
            {0: "random", 9000: "perfect"},
            {"games_played": [0, 504]},
            ["and played 504 games.", "It stopped there"],
        ),
        (
            "3x3x2",
            {0: "random", 10: "perfect"},
            {},
            ["wins from the seat that can force a win", "secures the game's value at every"],
        ),
    ],
)
def test_the_article_says_what_the_run_shows(board, history, columns, sentences):
    text = prose(run_page({n: fixed(name, board) for n, name in history.items()}, **columns))
    for sentence in sentences:
        assert sentence in text


@pytest.mark.usefixtures("replays_only")
@pytest.mark.parametrize("running_mean", [False, True])
def test_the_article_explains_the_learner_as_it_was_set(running_mean):
    settings = {"running_mean": running_mean, "opponent_mix": {"cpu2": 1}}
    learner = make_learner({"method": "monte-carlo", **settings})
    text = prose(run_page({0: fixed("perfect")}, learner))
    assert re.search(r"It trained against [^.]*cpu2", text)
    assert ("is the average result" in text) == running_mean


@pytest.mark.parametrize(
    ("agent", "title"),
    [
        (lambda: fixed("perfect"), "perfect is unbeatable"),
        (lambda: fixed("perfect", seats=("O",)), "perfect is unbeatable as O"),
        (lambda: fixed("perfect", caveats=("Hm.",)), "perfect is unbeatable, with a caveat"),
        (lambda: fixed("perfect", "3x3x2"), "perfect secures the game's value"),
        (lambda: fixed("random", "3x3x2", seats=("O",)), "random can be beaten, like any agent"),
        (lambda: fixed("random", "3x3x2"), "random can fall short of the game's value"),
        (lambda: fixed("perfect", called="a\udc80\n"), "a\ufffd\ufffd is unbeatable"),
    ],
)
def test_the_title_is_the_verdict_with_its_limits(agent, title):
    assert (
        Markup(re.search("<h1>(.*)</h1>", page_of(agent()))[1]).unescape().replace("\u2019", "'")
        == title
    )


def test_no_win_is_promised_unless_the_agent_has_no_choice(graph):
    sure = entry_of(first_free()).losses["X"]
    assert sure["sure"]
    line = sure["squares"]
    histories = {move: tuple(line[:ply]) for ply, move in enumerate(graph.follow(line))}
    for agent in (opening_with([1, 1e-30]), opening_with([1], histories=histories, seats=("X",))):
        loss = entry_of(agent).losses["X"]
        assert not loss["sure"]
        assert "may not" in loss["repeats"]


@pytest.mark.parametrize("kind", PAGES)
@pytest.mark.slow
def test_every_link_leads_somewhere(kind):
    html = PAGES[kind]()
    index = unpack(packs(html)["index"])
    links = re.findall(r'href="#([^"=]+)"', html + "".join(agent["card"] for agent in index))
    assert {"odds", "blunder", "missed-win"} <= set(links) <= set(re.findall(r' id="(.+?)"', html))


@pytest.mark.slow
def test_a_class_of_any_size_fits_and_keeps_every_losing_game(graph):
    # Chances that are all different compress worst.
    noise = np.random.default_rng(0).random(len(graph.child))
    totals = np.zeros(len(graph.code))
    np.add.at(totals, graph.parent(np.arange(len(noise))), noise)
    entry = entry_of(fixed("random", policy=noise / graph.per_move(totals)))
    html = class_page(graph.board, [replace(entry, id=f"{n}.py") for n in range(600)])
    data = packs(html)
    assert 2_800_000 < len(html.encode()) < 3_000_000
    assert [len(agent["losses"]) for agent in unpack(data["index"])] == [2] * 600
    assert unpack(data["details"][0])["tree"]
    last = unpack(data["details"][-1])
    assert (last["tree"], last["complete"], bool(last["mistakes"])) == (None, False, True)


def test_a_class_whose_verdicts_alone_overflow_is_refused(monkeypatch):
    monkeypatch.setattr(page, "MOST_BYTES", 80_000)
    with pytest.raises(InputError, match="200 agents"):
        class_page(graph_for().board, [failed_entry(f"{n}.py", "Broken.") for n in range(200)])


def test_agents_with_one_name_have_addresses_of_their_own():
    html = class_page(graph_for().board, [failed_entry("a.py", "Broken.")] * 3)
    assert len({agent["id"] for agent in unpack(packs(html)["index"])}) == 3


@pytest.mark.parametrize(
    ("counts", "labels"),
    [
        ([0], ["0", "1"]),
        ([0, 3, 3191], ["0", "1", "10", "100", "1k", "3,191"]),
        ([0, 25, 123_456], ["0", "100", "1k", "10k", "123k"]),
        ([1, 10**10], ["0", "100", "10k", "1M", "100M", "10B"]),
    ],
)
def test_an_axis_holds_its_counts_and_labels_its_ends(counts, labels):
    axis = Axis(counts)
    assert list(axis.ticks(gap=8)) == labels
    assert all(0 <= place <= 100 for place in [*axis.ticks(8).values(), *map(axis.place, counts)])
