"""`./run`, with a stand-in for uv that notes what it is asked and can be cut short."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT

UV = """\
#!/bin/sh
echo "$@" >> asked
[ "$ENDS" = offline ] && exit 2
[ -d .venv/lib ] && [ ! -e .venv/whole ] && exit 0  # like uv, it trusts what seems installed
mkdir -p .venv/bin .venv/lib/python/site-packages/numpy
for program in python noughts pytest; do
    printf '#!/bin/sh\\ntest -e .venv/whole\\n' > .venv/bin/$program
    chmod +x .venv/bin/$program
done
[ "$ENDS" = killed ] && kill -KILL $PPID $$
touch .venv/whole
"""


@pytest.fixture
def run(tmp_path):
    for name in ("run", "pyproject.toml", "uv.lock"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/uv").write_text(UV)
    (tmp_path / "tools/uv").chmod(0o755)

    def run(*arguments, ends=""):
        env = {"PATH": f"{tmp_path / 'tools'}:{os.defpath}", "ENDS": ends}
        return subprocess.run([sys.executable, "run", *arguments], cwd=tmp_path, env=env).returncode

    return run


def test_a_set_up_that_was_killed_is_done_again(run):
    assert run(ends="killed") != 0
    assert run() == 0


def test_tools_are_installed_when_first_used_and_a_failure_spoils_nothing(run, tmp_path):
    assert [run(), run("pytest", ends="offline"), run(ends="offline")] == [0, 2, 0]
    assert [run("pytest"), run("pytest"), run()] == [0, 0, 0]
    asked = (tmp_path / "asked").read_text().splitlines()
    assert ["--group test" in line for line in asked] == [False, True, True]
