"""We delete and replace only what we wrote."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from noughts.cli import app
from noughts.learning.catalog import make_learner
from noughts.learning.checkpoint import save_checkpoint
from noughts.learning.training import Training
from noughts.pipeline import cache
from noughts.support.checksums import add_checksum
from noughts.support.errors import InputError


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words):
    return CliRunner().invoke(app, words.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("verify perfect --html a.html", "a.html"),
        ("grade perfect --html a.html", "a.html"),
        ("grade perfect --handouts out", "out/perfect.html"),
        ("export net.npz --onnx a.onnx", "a.onnx"),
    ],
)
def test_an_option_replaces_only_its_own_unedited_file(words, file, graph):
    save_checkpoint(Training(graph, make_learner({"method": "dqn"}), 1), Path("net.npz"))
    assert [run(words).exit_code for _ in range(2)] == [0, 0]
    ours = Path(file).read_bytes()
    for theirs in (b"<!doctype html><p>Mine", ours + b"\n", ours.replace(b"o", b"0", 1)):
        Path(file).write_bytes(theirs)
        with pytest.raises(InputError, match=f"won't write over {file}"):
            run(words)
        assert Path(file).read_bytes() == theirs


def test_removing_from_the_cache_leaves_all_that_is_not_ours(monkeypatch):
    monkeypatch.setattr(cache.fcntl, "flock", lambda *_: None)
    Path("scratch").mkdir()
    Path("results").mkdir()
    Path("results/cache").symlink_to("../scratch")
    keyed = [f"train/{name}-0123456789ab" for name in ("plain", "shared")]
    theirs = ["thesis/ch1/draft.tex", "train/mine-0123456789ab/1.log", "mine/run1/settings.json"]
    theirs += [f"{keyed[1]}/{name}" for name in ("notes.log", "2.npz", "copies/0.npz", "0.npz")]
    ours = [f"{folder}/{name}" for folder in keyed for name in ("settings.json", "0.npz", "0.log")]
    for name in [*ours, *theirs]:
        path = Path("results/cache", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        recipe = json.dumps({"function": "noughts.pipeline.jobs.training.train"})
        path.write_text(recipe if name in ours and not Path(f"{path}.sha256").exists() else "{}")
        if name.endswith(".npz") and name in ours and not Path(f"{path}.sha256").exists():
            add_checksum(path)
    run("cache remove --unused")
    left = [path for path in Path("scratch").rglob("*") if path.is_file() and path.name != "lock"]
    assert sorted(path.relative_to("scratch").as_posix() for path in left) == sorted(theirs)
    assert not Path("scratch", keyed[0]).exists()
