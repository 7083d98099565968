"""The page's words, contents and size. These need no browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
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
    run_of,
    run_page,
    unpack,
)

from noughts.learning.catalog import make_learner
from noughts.reporting import summary
from noughts.reporting.site import games, page
from noughts.reporting.site.page import class_page, failed_entry
from noughts.reporting.site.training import Axis, training_page
from noughts.support.errors import InputError

pytestmark = pytest.mark.xdist_group("site")


@pytest.fixture
def replays_only(monkeypatch):
    monkeypatch.setattr(games, "MOST_MOVES", 0)


def prose(html):
    text = Markup(html[html.index("<main>") : html.index("</main>")]).striptags()
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


REPAIRED = {"method": "q-learning", "starts": "mistakes", "until_proved": True}


@pytest.mark.usefixtures("replays_only")
@pytest.mark.parametrize(
    ("board", "history", "run", "said", "unsaid"),
    [
        ("3x3x3", {0: "random"}, {}, ["beatable after 0 games. It has 3,191 sub-optimal"], []),
        (
            "3x3x3",
            {1: "cpu2", 10: "perfect", 20: "cpu2", 3000: "perfect"},
            {},
            ["It is perfect at 3,000 games (it was perfect at 10, and slipped at 20)."],
            ["solver chose", "stopped"],
        ),
        (
            "3x3x3",
            {0: "random", 800: "perfect", 9000: "perfect"},
            {"games_played": [0, 504, 504]},
            ["unbeatable at 504 games.", "It stopped after 504 games of the 9,000 allowed."],
            ["800", "9,000 games", "9k"],
        ),
        (
            "3x3x3",
            {200: "cpu2", 400: "perfect"},
            {"games_played": [200, 300], "learner": make_learner(REPAIRED)},
            ["300 games of the 400 allowed, at its first proof.", "The solver chose where"],
            ["400 games", "nothing left"],
        ),
        (
            "3x3x2",
            {0: "random", 10: "perfect"},
            {},
            ["is proved sure to win as X", "every agent can be beaten as O."],
            ["proved unbeatable", "not to lose"],
        ),
    ],
)
def test_the_page_tells_the_readmes_story_and_nothing_untrue(board, history, run, said, unsaid):
    made = run_of({n: fixed(name, board) for n, name in history.items()}, **run)
    text = prose(training_page(graph_for(board), made, lambda n: fixed(history[n], board)))
    about = {"learner": "mine", "repair": made.learner.repair, "notes": []}
    (story,) = summary.headlines({"checkpoints": made.checkpoints}, about)
    assert story in text
    assert [words for words in said if words not in story] == []
    assert [words for words in unsaid if words in text] == []


@pytest.mark.slow
def test_where_x_wins_a_class_has_the_csvs_verdicts_and_counts_no_loss_that_all_suffer():
    entries = [entry_of(fixed(name, "3x4x3")) for name in ("perfect", "random")]
    table = BeautifulSoup(class_page(graph_for("3x4x3").game, entries), "html.parser")
    verdicts = [entry.standing.word for entry in entries]
    assert verdicts == ["beatable as O, always wins as X", "beatable, even as X"]
    losses = table.select("[data-label='Loses at move']")
    assert [cell["data-key"] for cell in losses] == ["", "6"]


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
        (
            lambda: fixed("perfect", "3x3x2"),
            "perfect always wins as X, and like any agent can be beaten as O",
        ),
        (lambda: fixed("random", "3x3x2", seats=("O",)), "random can be beaten, like any agent"),
        (lambda: fixed("random", "3x3x2"), "random can be beaten, even as X"),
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
    html = class_page(graph.game, [replace(entry, id=f"{n}.py") for n in range(600)])
    data = packs(html)
    assert 2_800_000 < len(html.encode()) < 3_000_000
    assert [len(agent["losses"]) for agent in unpack(data["index"])] == [2] * 600
    assert unpack(data["details"][0])["tree"]
    last = unpack(data["details"][-1])
    assert (last["tree"], last["complete"], bool(last["mistakes"])) == (None, False, True)


def test_a_class_whose_verdicts_alone_overflow_is_refused(monkeypatch):
    monkeypatch.setattr(page, "MOST_BYTES", 80_000)
    with pytest.raises(InputError, match="200 agents"):
        class_page(graph_for().game, [failed_entry(f"{n}.py", "Broken.") for n in range(200)])


def test_agents_with_one_name_have_addresses_of_their_own():
    html = class_page(graph_for().game, [failed_entry("a.py", "Broken.")] * 3)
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
