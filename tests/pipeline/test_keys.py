"""What goes into a key, and what a job does when it fails."""

import errno
import os
import runpy
from pathlib import Path

import pytest
from snakemake.iocontainers import Namedlist

from noughts.learning.catalog import learner_label, make_learner
from noughts.pipeline import cache, keys
from noughts.pipeline.jobs import training
from noughts.pipeline.keyed import JobError, Keyed
from noughts.pipeline.keys import logic_digest
from noughts.pipeline.workers import call_in_process
from noughts.support.errors import InputError
from noughts.support.machine import memory_limit_mb
from noughts.support.seals import is_finished

CODE = '''
"""About."""
class A:
    explanation: str = "How."
    size: int = Field(3, description="Size.")
    def f(self, x):
        # Why.
        if x < 1:
            raise InputError(f"{x} is small.")
        return "X wins"
'''


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize("words", ["About.", "Why."])
def test_comments_and_docstrings_are_in_no_key(words):
    assert logic_digest(CODE.replace(words, "Other words")) == logic_digest(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("3", "3.0"), ("<", "<="), ("X wins", "O wins"), ("is small", "is illegal"), ("x <", "'x' <")],
)
def test_any_other_change_is(old, new):
    assert logic_digest(CODE.replace(old, new)) != logic_digest(CODE)


def test_a_key_holds_the_libraries_that_can_change_its_numbers(monkeypatch):
    def folder_with(upgraded):
        monkeypatch.setattr(keys, "library_version", lambda name: str(name == upgraded))
        return Keyed("training.train", "run", learner=make_learner({"method": "td"})).folder

    assert folder_with("numba") != folder_with(None) == folder_with("matplotlib")


def test_a_folder_is_named_for_people():
    assert learner_label(make_learner({"method": "monte-carlo", "symmetry": True})) == "symmetric"
    assert learner_label(make_learner({"method": "td", "epsilon": 0.2})) == "td,epsilon=0.2"


def test_the_key_of_a_network_holds_the_library_that_plays_it(monkeypatch):
    write({"net.onnx": "", "table.json": ""})

    def folders(state):
        monkeypatch.setattr(keys, "library_state", lambda library: state)
        return [
            Keyed("training.train", "a", files=[Path(one)]).folder
            for one in ("net.onnx", "table.json")
        ]

    assert [old == new for old, new in zip(folders("a"), folders("b"), strict=True)] == [
        False,
        True,
    ]


def test_an_input_that_is_in_no_key_is_refused():
    with pytest.raises(JobError, match="must come `after`"):
        Keyed("training.train", "run").call(
            Namedlist(["results/cache/graph/x/graph.bin"]), {}, ["job.log"]
        )


def test_a_full_disk_is_called_that(monkeypatch):
    monkeypatch.setattr(training, "train", lambda result: Path("/dev/full").write_text("x"))
    with pytest.raises(JobError, match="No space left on device"):
        Keyed("training.train", "full").call({}, {"result": "result"}, ["job.log"])
    assert not is_finished(Path("result"))


@pytest.mark.parametrize(
    ("code", "said"), [("os._exit(0)", "ended early"), ("os.kill(os.getpid(), 9)", "killed")]
)
def test_a_process_that_just_ends_has_failed(code, said):
    Path("job.py").write_text(f"import os; {code}")
    with pytest.raises(InputError, match=said):
        call_in_process(runpy.run_path, {"path_name": "job.py"}, Path("job.log"))


def test_a_filesystem_without_locks_is_no_other_run(monkeypatch):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(cache.fcntl, "flock", flock)
    number = errno.ENOSYS
    cache.lock()
    number = errno.EAGAIN
    with pytest.raises(InputError, match="another run"):
        cache.lock()


@pytest.mark.parametrize(
    ("group", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_the_memory_limit_is_that_of_the_cgroup(group, file):
    write({"proc/self/cgroup": group, f"sys/fs/cgroup/{file}": f"{300 << 20}\n"})
    write({"sys/fs/cgroup/job/step/memory.max": "max\n"})
    assert memory_limit_mb(Path()) == 300
