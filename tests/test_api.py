"""The public API."""

import subprocess
import sys

import numpy as np
import pytest

import noughts
from noughts import InputError
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.jobs import graph as graph_job
from noughts.pipeline.jobs.training import train
from noughts.pipeline.settings import Settings
from noughts.support.sources import imported_by

from helpers import ROOT


def test_every_public_name_exists_and_is_documented():
    page = "".join(path.read_text("utf-8") for path in (ROOT / "docs/reference").glob("*.md"))
    for name in noughts.__all__:
        assert getattr(noughts, name).__name__ == name
        assert f"`{name}" in page or f"`noughts.{name}" in page
    assert not hasattr(noughts, "judge")


def test_importing_the_package_imports_nothing_else():
    check = "import sys, noughts; sys.exit(any(m in sys.modules for m in ('numpy', 'pydantic')))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_api_is_in_no_cache_key():
    used = imported_by("noughts.pipeline.jobs.training", "noughts.pipeline.jobs.agents")
    assert "noughts.core.graph" in used
    assert not [name for name in used if name.startswith("noughts.api")]


def test_a_verdict_works_in_an_assertion():
    assert noughts.verify("perfect")
    verdict = noughts.verify("heuristic", name="mine")
    assert not verdict
    assert repr(verdict).startswith(
        f"<Verdict on mine: X loses by {verdict.seats['X'].losing_line}"
    )


def test_odds():
    assert noughts.odds("hunter:random")["X"].win == pytest.approx(191 / 192)
    assert noughts.odds("cpu1", "cpu2", seat="X") == {"X": pytest.approx((0.5, 0.5, 0))}
    assert noughts.odds(noughts.load("perfect", board="2x2x2"), "perfect")["both"].win == 0.5


@pytest.mark.parametrize("learner", ["published", "q-learning", "td", "bounds"])
def test_training_equals_the_pipelines(learner, graph, tmp_path):
    settings, path = Settings(learners={learner: {"symmetry": False}}), tmp_path / "300.npz"
    graph_job.graph(graph.game, tmp_path / "graph")
    train(graph.game, settings.learners[learner], settings.seed, 300, tmp_path / "graph", [], path)
    agent = noughts.train(learner, episodes=300, symmetry=False)
    assert np.array_equal(agent.ratings, load_checkpoint(path).ratings())
    assert noughts.verify(path).seats == noughts.verify(agent).seats


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: noughts.train("bonds"), "Did you mean 'bounds'"),
        (lambda: noughts.train(episodes=-1), "episodes: must be at least 0"),
        (lambda: noughts.train(symetry=True), "Did you mean 'symmetry'"),
        (lambda: noughts.verify("perfect", tie="first"), "Did you mean 'ties'"),
        (lambda: noughts.verify("perfect", ties="first"), "doesn't apply"),
        (lambda: noughts.verify({}, absent="none"), "absent: must be a number or `worst`"),
        (lambda: noughts.verify({}, marks="X"), "marks: must be"),
        (lambda: noughts.verify(None), "not a table"),
        (lambda: noughts.verify(noughts.load("random"), board="2x2"), "plays on 3×3"),
    ],
)
def test_mistakes_are_input_errors(call, words):
    with pytest.raises(InputError, match=words):
        call()
