"""The page's prose and size, for runs of every kind. These need no browser."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from noughts.game.agent import rated_agent
from noughts.learning.catalog import make_learner, methods
from noughts.reporting.csv_files import read_table
from noughts.reporting.site.curve import Axis
from noughts.reporting.site.encoding import encode_agent
from noughts.reporting.site.page import Run, page_html

from helpers import noughts

pytestmark = pytest.mark.xdist_group("site")

UNTRAINED, BEATABLE, PERFECT = range(3)  # the rows of the real run's table


@pytest.fixture
def made_up(folder, graph):
    """The page of a run that has the real run's checkpoints, in any order and at any episodes."""
    real = read_table(folder / "results/tables/checkpoints.csv")
    game, players = (
        json.loads(next(folder.glob(f"results/cache/pack_game/*/{name}.json")).read_text())
        for name in ("game", "players")
    )
    # Noise over the whole range of ratings compresses worse than anything that is learned.
    noise = np.random.default_rng(0).uniform(-1, 1.5, len(graph.child))
    moves = encode_agent(rated_agent("noise", graph, noise))

    def made_up(history, method="monte-carlo", opponents=1, **changes):
        table = real.iloc[list(history.values())].reset_index(drop=True)
        table = table.assign(episodes=list(history), **changes)
        table["relapse"] = table["unbeatable"].cummax() & ~table["unbeatable"]
        odds = pd.DataFrame(
            {"episodes": episodes, "opponent": "hunter:" * 7 + "blind-draws", "seat": "both"}
            for episodes in history
            for _ in range(opponents)
        ).assign(win=0.333, draw=0.333, loss=0.334)
        learner = make_learner({"method": method})
        run = Run("mine", learner, 1, table, odds, dict.fromkeys(map(str, history), moves))
        return page_html(run, game, players)

    return made_up


def prose(html):
    article = html[html.index("<header>") : html.index("</footer>")]
    return Markup(article).striptags()


def test_an_untrained_learner_is_not_said_to_have_learned(made_up):
    text = prose(made_up({0: UNTRAINED}))
    assert "it has yet to play a game. It can still be beaten" in text
    assert "saved once. Before any training it had 3,191 sub-optimal positions" in text
    assert "At no checkpoint is it unbeatable." in text


def test_only_a_lasting_crossing_is_claimed(made_up):
    text = prose(made_up({1: BEATABLE, 10: PERFECT, 20: BEATABLE, 3000: PERFECT}))
    assert "From 3,000 games on, every saved copy" in text
    assert "After 1 game it had" in text
    assert "and perfect from 3,000 games." in text
    assert "The last such relapse is at 20 games." in text


def test_a_run_that_ends_in_a_relapse_is_beatable(made_up):
    text = prose(made_up({10: PERFECT, 20: BEATABLE}))
    assert "It can still be beaten" in text
    assert "stay unbeatable. The last checkpoint may still blunder" in text


def test_unbeatable_is_not_passed_off_as_perfect(made_up):
    html = made_up({10: PERFECT}, perfect=False, suboptimal=2, missed_wins=2)
    assert "end up perfect: it may still miss a win in 2 positions." in prose(html)
    assert "It may still let a forced win slip, in 2 positions." in html


@pytest.mark.parametrize(
    ("as_x", "as_o", "sentence"),
    [
        ("1 2 3 5 4 8", "1 5 2 3 4 9 7", "win as X in 4 moves, and as O in 3 moves."),
        ("", "1 2 4 3 7", "win as X in 3 moves. As O you can"),
        ("1 2 3 5 4 8", "", "win as O in 3 moves. As X you can"),
    ],
)
def test_the_verdict_names_the_seats_from_which_the_reader_can_win(made_up, as_x, as_o, sentence):
    html = made_up({10: BEATABLE}, losing_line_x=as_x, losing_line_o=as_o)
    card = re.search(r'id="card-checkpoint:10">(.*?)</template>', html, re.S)[1]
    assert sentence in Markup(card).striptags().replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize("method", methods())
def test_each_method_explains_itself(made_up, method):
    learner, text = make_learner({"method": method}), prose(made_up({0: UNTRAINED}, method))
    assert f"{learner.explanation} {learner.rating_meaning}" in text


def test_the_largest_run_is_thinned_to_fit_and_says_so(made_up):
    history = {1000 * n: BEATABLE if n < 102 else PERFECT for n in range(235)}
    html = made_up(history, opponents=32)
    offered = [int(n) for n in re.findall(r'<option value="checkpoint:(\d+)"', html)]
    assert 2_500_000 < len(html.encode()) < 3_000_000
    assert {0, 101_000, 102_000, 234_000} <= set(offered)
    assert f"{len(offered)} of the 235 checkpoints" in prose(html)


def test_a_small_run_is_whole_and_its_links_lead_somewhere(folder):
    html = (folder / "results/site/index.html").read_text("utf-8")
    assert "To keep this page small" not in html
    assert "Moves that lead to the same position share one entry" in html
    ids = set(re.findall(r' id="([^"]+)"', html))
    assert {"proof", "arena"} <= set(re.findall(r'href="#([^"]+)"', html)) <= ids
    assert {f"card-{name}" for name in re.findall(r'data-opponent="([^"]+)"', html)} <= ids


def test_a_damaged_page_is_made_again_from_the_cache(folder):
    def cached():
        return {path: path.stat().st_mtime_ns for path in folder.glob("results/cache/*/*/*")}

    index = folder / "results/site/index.html"
    page, before = index.read_bytes(), cached()
    index.write_text("damaged")
    assert noughts("run", "site", cwd=folder).returncode == 0
    assert index.read_bytes() == page
    assert cached() == before


@pytest.mark.parametrize(
    ("counts", "labels"),
    [
        ([0], ["0", "1"]),
        ([0, 25, 400_000], ["0", "10", "100", "1k", "10k", "100k"]),
        ([1, 10**10], ["0", "1", "100", "10k", "1M", "100M", "10B"]),
    ],
)
def test_an_axis_holds_its_counts_and_ticks(counts, labels):
    axis = Axis(counts)
    assert list(axis.ticks()) == labels
    assert all(0 <= place <= 100 for place in [*axis.ticks().values(), *map(axis.place, counts)])
