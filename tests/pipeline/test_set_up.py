"""`./run`, with a stand-in for uv that notes what it is asked and can be cut short."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT

UV = """\
#!/bin/sh
echo "$@" $UV_DEFAULT_INDEX >> asked
env > environment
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

    def run(*arguments, ends="", **more):
        env = {"PATH": f"{tmp_path / 'tools'}:{os.defpath}", "ENDS": ends, **more}
        return subprocess.run([sys.executable, "run", *arguments], cwd=tmp_path, env=env).returncode

    return run


def test_a_set_up_that_was_killed_is_done_again(run):
    assert run(ends="killed") != 0
    assert run() == 0


def test_tools_are_installed_when_first_used_and_a_failure_spoils_nothing(run, tmp_path):
    assert [run(), run("pytest", ends="offline"), run(ends="offline")] == [0, 2, 0]
    assert [run("pytest"), run("pytest"), run()] == [0, 0, 0]
    asked = [line for line in (tmp_path / "asked").read_text().splitlines() if " export " in line]
    assert ["--group test" in line for line in asked] == [False, True, True]


def test_pips_other_settings_reach_uv_but_never_the_lock_file(run, tmp_path):
    def given():
        return set((tmp_path / "environment").read_text().splitlines())

    (tmp_path / "pip.conf").write_text(
        "[global]\nextra-index-url =\n  https://a.example\n  file:///missing\n  https://b.example\n"
        "trusted-host = a.example\ncert = old.pem\n[install]\nno_index = yes\ntimeout = 60.0\n"
    )
    pip = {"PIP_CONFIG_FILE": "pip.conf", "PIP_CERT": "ca.pem", "PIP_FIND_LINKS": "tools missing"}
    expected = {
        "UV_EXTRA_INDEX_URL=https://a.example https://b.example",
        *("UV_INSECURE_HOST=a.example", "UV_FIND_LINKS=tools"),
        *("SSL_CERT_FILE=ca.pem", "UV_HTTP_TIMEOUT=60"),
    }
    for command in ([], ["uv", "pip", "list"]):
        assert run(*command, **pip) == 0
        assert expected <= given()
    assert "--no-index" in (tmp_path / "asked").read_text()
    assert run("uv", "lock", **pip) == 0
    assert not expected & given()


def test_packages_come_from_the_index_that_pip_is_set_to_use(run, tmp_path):
    (tmp_path / "pip.conf").write_text("[global]\nindex-url = https://mirror.example/simple\n")
    assert run(PIP_CONFIG_FILE="pip.conf") == 0
    asked = (tmp_path / "asked").read_text().splitlines()
    (installing,) = [line for line in asked if " install " in line]
    assert installing.endswith("https://mirror.example/simple")
    assert not any(" sync " in line for line in asked)  # which goes by the lock file's addresses
