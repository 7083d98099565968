"""`verify --html` and `grade --html`: what they write, and what they refuse to write over."""

import json
import re
from pathlib import Path

import pytest
from browsing import board, button, finish_replay, says
from pages import packs, unpack
from typer.testing import CliRunner

from noughts.cli import app
from noughts.support.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ada.json", "table.html"):
        Path(name).write_text(json.dumps({"X........": 4, ".........": 0}))
    Path("grace.json").write_text("{")


def run(words, *more):
    return CliRunner().invoke(app, [*words.split(), *more], catch_exceptions=False)


def everything_in(path):
    html = Path(path).read_text("utf-8")
    if "<script" not in html:
        return html
    data = packs(html)
    return html + json.dumps([unpack(pack) for pack in (data["index"], *data["details"]) if pack])


def test_verify_writes_a_page_over_an_earlier_one_and_keeps_its_exit_code():
    assert run("verify perfect --html out/page").exit_code == 0
    done = run("verify cpu2 --json --html out/page")
    assert (done.exit_code, json.loads(done.stdout)["agent"]) == (1, "cpu2")
    assert "<h1>cpu2 can be beaten</h1>" in everything_in("out/page")


def test_a_handout_holds_nothing_of_the_others():
    done = run("grade ada.json grace.json cpu2 cpu2 --html class.html --handouts out")
    assert (done.exit_code, len(done.stdout.splitlines())) == (0, 5)
    assert len(list(Path("out").iterdir())) == 3
    names = {"ada.json", "grace.json", "cpu2"}
    assert {name for name in names if name in everything_in("class.html")} == names
    for name in names:
        held = everything_in(f"out/{name}.html")
        assert {other for other in names if other in held} == {name}
    assert "grace.json couldn\u2019t be judged" in everything_in("out/grace.json.html")


@pytest.mark.parametrize("command", ["verify", "grade"])
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("table.html", "didn't write"),
        ("link.html", "didn't write"),
        ("ada.json", "didn't write"),
        (".", "not a regular file"),
        ("ada.json/page.html", "Not a directory"),
        ("long" * 80, "too long"),
    ],
)
def test_a_path_that_would_lose_something_is_refused_before_the_work(command, path, words):
    Path("link.html").symlink_to("table.html")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with pytest.raises(InputError, match=words):
        run(f"{command} table.html --html", path)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_the_class_page_and_a_handout_cannot_share_a_path():
    with pytest.raises(InputError, match="another name"):
        run("grade cpu2 --handouts . --html cpu2.html")


def test_a_loss_at_connect_four_is_replayed(visit):
    Path("left.py").write_text("def move(board):\n    return list(board)[:7].index('.')\n")
    done = run("verify left.py:move --board connect4 --count-from 0 --json --html page.html")
    line = json.loads(done.stdout)["seats"]["X"]["losing_line"]
    page = visit(Path("page.html").read_text("utf-8"))
    assert re.search("Free play isn.t here", page.locator("#no-play").inner_text())
    button(page, "Show me a possible win as O").click()
    finish_replay(page)
    says(page, "You win, in a replay.")
    assert [board(page)[square - 1] for square in line] == ["XO"[n % 2] for n in range(len(line))]
