"""What was public in version 1 stays so, and what it stored still opens.

The fixtures were written by that release, commit 4b92084, and must never be written again.
"""

import inspect
import json
import shutil
from importlib import import_module

import numpy as np
import pytest
import typer
import yaml
from typer.testing import CliRunner

import noughts
from noughts.cli import app
from noughts.pipeline.config import load_settings

from helpers import ROOT, assert_refused, rows
from helpers import noughts as command

V1 = ROOT / "tests/fixtures/v1"
RELEASED = {
    kind: {name: words.split() for name, words in entries.items()}
    for kind, entries in json.loads((V1 / "released.json").read_text()).items()
}
RECIPE = {
    "compiled": "kernel compiled",
    "fields": "Share Real Whole Episodes",
    "learning.choices": "greedy_move is_over random_move one_of best_moves decayed",
    "learning.learner": "Learner Trainer",
    "randomness": "uniform below Rng",
}


def dotted_keys(value, above=""):
    if isinstance(value, list):
        return {key for item in value for key in dotted_keys(item, above)}
    items = value.items() if isinstance(value, dict) else []
    return {key for name, v in items for key in (above + name, *dotted_keys(v, f"{above}{name}."))}


def test_the_public_names_stay():
    for name, parameters in RELEASED["functions"].items():
        now = list(inspect.signature(getattr(noughts, name)).parameters)
        assert [parameter for parameter in now if parameter in parameters] == parameters
    verdict = noughts.verify("random")
    seat = verdict.seats["X"]
    for made in (noughts.load("random"), verdict, seat, seat.fatal_move, seat.odds["random"]):
        name = type(made).__name__
        assert isinstance(made, getattr(noughts, name))
        assert [one for one in RELEASED["classes"][name] if not hasattr(made, one)] == []
    assert issubclass(noughts.InputError, ValueError)
    for module, names in RECIPE.items():
        assert set(names.split()) <= set(dir(import_module(f"noughts.{module}")))


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_the_commands_keep_their_flags(name):
    parameters = typer.main.get_command(app).commands[name].params
    flags = {flag for parameter in parameters for flag in parameter.opts + parameter.secondary_opts}
    assert set(RELEASED["commands"][name]) <= flags


@pytest.mark.parametrize("words", ["verify random", "match cpu1 cpu2"])
def test_json_keeps_its_keys(words):
    printed = json.loads(CliRunner().invoke(app, [*words.split(), "--json"]).stdout)
    assert set(RELEASED["json"][words.split()[0]]) <= dotted_keys(printed)


@pytest.mark.parametrize("name", RELEASED["columns"])
def test_the_tables_keep_their_columns_in_order(name):
    """CI shows that the committed tables are what a run writes."""
    columns = RELEASED["columns"][name]
    assert list(rows(ROOT / f"results/tables/{name}.csv")[0])[: len(columns)] == columns


def test_every_setting_of_its_config_keeps_its_value(tmp_path, monkeypatch):
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[key], value) for key, value in then.items())
        return now == then

    monkeypatch.chdir(tmp_path)
    file = V1 / "config.yaml"
    settings = load_settings([file])
    assert holds(settings.model_dump(mode="json"), yaml.safe_load(file.read_text()))
    assert settings == load_settings()


@pytest.mark.parametrize("learner", RELEASED["verdicts"])
def test_its_checkpoints_are_the_agents_that_they_were(learner):
    stored = noughts.load(V1 / f"{learner}.npz")
    verdict = noughts.verify(stored)
    found = [verdict.positions_known, *(seat.suboptimal for seat in verdict.seats.values())]
    assert list(map(str, found)) == RELEASED["verdicts"][learner]
    assert np.array_equal(stored.ratings, noughts.train(learner, episodes=20, seed=3).ratings)


def test_its_export_plays_as_the_checkpoint_does():
    exported, stored = (noughts.load(V1 / name) for name in ("bounds-export.csv", "bounds.npz"))
    assert np.array_equal(exported.policy, stored.policy)


def test_checkpoint_n_finds_those_of_its_cache(tmp_path, monkeypatch):
    run = tmp_path / "results/cache/train/0123456789abcdef"
    run.mkdir(parents=True)
    (tmp_path / "results/cache/latest-run").write_text(run.name)
    for name in ("20.npz", "500.npz"):
        shutil.copy(V1 / "td.npz", run / name)
    monkeypatch.chdir(tmp_path)
    assert np.array_equal(noughts.load("checkpoint:20").policy, noughts.load(V1 / "td.npz").policy)
    assert_refused(command("verify", "checkpoint:500"), "holds 20 games")
    listed = CliRunner().invoke(app, ["cache", "list"]).stdout
    assert listed.split("\n")[1].split()[:4] == ["01234567*", "td", "3", "3x3x3"]
