"""What the system refuses gets one line too, and never a verdict's exit code."""

import shlex
import subprocess

import pytest

from helpers import COMMAND, assert_refused


def shell(line, folder):
    line = line.replace("noughts", shlex.join(COMMAND))
    return subprocess.run(["bash", "-c", line], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("noughts verify perfect >&-", "standard output is closed"),
        ("noughts export random >/dev/full", "No space left"),
        ("noughts --version >/dev/full", "No space left"),
        (f"noughts run --config output={'a' * 300}", "too long"),
        (f"noughts run --config agents.a={'a' * 300}.json", "too long"),
    ],
)
def test_one_line_and_exit_2(line, words, tmp_path):
    assert_refused(shell(line, tmp_path), words)


def test_init_on_a_full_disk_leaves_nothing_in_the_way(tmp_path):
    assert_refused(shell("ulimit -f 1; noughts init", tmp_path), "config.yaml")
    assert list(tmp_path.iterdir()) == []


def test_run_gives_our_version(tmp_path):
    assert shell("noughts run --version", tmp_path).stdout.startswith("noughts ")
