"""What goes into a key, and what a job does when it fails."""

import errno
import os
import runpy
import sys
from pathlib import Path

import pytest
from snakemake.iocontainers import Namedlist

from noughts.learning.catalog import make_learner
from noughts.pipeline import cache, keys
from noughts.pipeline.jobs.training import train
from noughts.pipeline.keyed import JobError, Keyed
from noughts.pipeline.keys import logic_digest
from noughts.pipeline.labels import learner_label
from noughts.pipeline.own_agents import OwnAgent
from noughts.pipeline.process import call_in_process
from noughts.pipeline.user_files import libraries_of, with_imports
from noughts.support.errors import InputError
from noughts.support.machine import memory_limit_mb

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


def watched(script):
    return {os.path.relpath(path) for path in with_imports([Path(script)])}


@pytest.mark.parametrize("words", ["About.", "How.", "Size.", "Why.", "is small"])
def test_words_for_people_are_in_no_key(words):
    assert logic_digest(CODE.replace(words, "Other words")) == logic_digest(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("3", "3.0"), ("<", "<="), ("X wins", "O wins"), ("raise", "return"), ("x <", "'x' <")],
)
def test_any_other_change_is(old, new):
    assert logic_digest(CODE.replace(old, new)) != logic_digest(CODE)


def test_a_key_holds_the_libraries_that_can_change_its_numbers(monkeypatch):
    def folder_with(upgraded):
        monkeypatch.setattr(keys, "library_version", lambda name: str(name == upgraded))
        return Keyed(train, "run", learner=make_learner({"method": "td"})).folder

    assert folder_with("numba") != folder_with(None) == folder_with("matplotlib")


def test_a_folder_is_named_for_people():
    assert learner_label(make_learner({"method": "monte-carlo", "symmetry": True})) == "symmetric"
    assert learner_label(make_learner({"method": "td", "epsilon": 0.2})) == "td,epsilon=0.2"


def test_a_script_stands_on_what_it_imports_and_on_no_other_neighbour():
    write({"a/bot.py": "import numpy\ndef f():\n from lib.brain import move", "a/other.py": ""})
    write({"a/lib/__init__.py": "", "a/lib/brain.py": "from . import deep", "a/lib/deep.py": "("})
    files = {"a/bot.py", "a/lib/__init__.py", "a/lib/brain.py", "a/lib/deep.py"}
    assert watched("a/bot.py") == files
    assert list(libraries_of([Path(file) for file in files])) == ["numpy"]


def test_a_link_stands_on_the_neighbours_of_the_real_file():
    write({"lib/bot.py": "import helper", "lib/helper.py": ""})
    Path("bot.py").symlink_to("lib/bot.py")
    assert watched("bot.py") == {"bot.py", "lib/helper.py"}


def test_a_script_that_imports_by_name_stands_on_more():
    write({"a/bot.py": "import sys\nsys.path.append('../lib')\nimport far", "lib/far.py": ""})
    write({"a/plugin.py": "", "b/unrelated.py": ""})
    assert watched("a/bot.py") == {"a/bot.py", "a/plugin.py", "lib/far.py"}


def test_a_script_stands_on_the_users_own_library(monkeypatch):
    write({"bot.py": "import my_helper, numpy", "elsewhere/my_helper.py": ""})
    monkeypatch.syspath_prepend(Path("elsewhere").resolve())
    assert watched("bot.py") == {"bot.py", "elsewhere/my_helper.py"}


def test_a_command_stands_on_the_module_that_it_runs():
    write({"my_bot.py": ""})
    agent = OwnAgent.model_validate(f"cmd:{sys.executable} -m my_bot")
    assert Path("my_bot.py") in agent.files(agent.file)


def test_an_input_that_is_in_no_key_is_refused():
    with pytest.raises(JobError, match="must come `after`"):
        Keyed(train, "run").call(Namedlist(["results/cache/graph/x/graph.bin"]), {}, ["job.log"])


def test_a_full_disk_is_called_that():
    def fill(result):
        Path("/dev/full").write_text("x")

    with pytest.raises(JobError, match="No space left on device"):
        Keyed(fill, "full").call({}, {"result": "result"}, ["job.log"])
    assert not Path("result.sha256").exists()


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
