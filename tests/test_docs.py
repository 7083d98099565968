"""The manual is true: its examples run, its links lead somewhere, and its reference is complete.

The blocks of a page run in order, in a folder that holds only a copy of examples/. A block with a
`title` is a file to save. The start of each line of a `text` block in the tutorial must have been
printed. A block is exempt if the line before it is a comment that starts with `not run`.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from noughts.pipeline.settings import Settings

from command_reference import PAGE, command_reference
from helpers import ROOT, needs, rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?P<exempt><!-- *not run.*-->\s*)?^ *```(?P<language>\w*)(?: title=\"(?P<file>.*)\")?\n"
    r"(?P<code>(?s:.*?))^ *```",
    re.M,
)
# A verdict of beatable or undecided is no failure of the example.
SHELL = """set -eo pipefail
noughts() { command noughts "$@" || [[ $? = [14] && $1 = @(verify|grade|check) ]]; }
"""


def blocks(text):
    found = [block for block in BLOCK.finditer(text) if not block["exempt"]]
    return [(block["language"], block["file"], textwrap.dedent(block["code"])) for block in found]


def has_examples(page):
    return any(language in ("sh", "python") for language, _, _ in blocks(page.read_text("utf-8")))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for wanted in re.findall(r"<!-- needs: (\S+) -->", text):
        needs(wanted)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    commands = os.environ.get("NOUGHTS_BIN", Path(sys.executable).parent)  # of the copy to try
    monkeypatch.setenv("PATH", str(commands), prepend=os.pathsep)
    names, printed = {"__name__": "__main__"}, ""
    for language, file, code in blocks(text):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, f"a block of {page.name}", "exec"), names)
        elif language == "sh":
            script = SHELL + re.sub(
                r"(?m)^\./run (noughts )?", lambda m: m[1] or "noughts run ", code
            )
            done = subprocess.run(["bash", "-c", script], input="", capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr
            printed = done.stdout
        elif language == "text" and page.name == "tutorial.md":
            assert code.strip() in printed


def test_examples_are_found():
    page = '```sh\na\n```\n<!-- not run -->\n\n```sh\nb\n```\n  ```js title="c.js"\n  c\n  ```\n'
    assert blocks(page) == [("sh", None, "a\n"), ("js", "c.js", "c\n")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def reference(name):
    return (ROOT / f"docs/reference/{name}.md").read_text("utf-8")


def test_every_column_is_documented():
    for table in (ROOT / "results/tables").glob("*.csv"):
        for name in (table.name, *rows(table)[0]):
            assert f"`{re.sub('_(low|high)$', '', name)}" in reference("tables"), table.name


def test_the_commands_are_as_the_code_describes_them():
    assert PAGE.read_text("utf-8") == command_reference(), "./run python tests/command_reference.py"


def test_every_setting_is_documented_and_no_other():
    names = set()
    for name, field in Settings.model_fields.items():
        kind = next(iter(get_args(field.annotation)), field.annotation)
        is_group = isinstance(kind, type) and issubclass(kind, BaseModel)
        names |= {f"{name}.{key}" for key in kind.model_fields} if is_group else {name}
    table = reference("settings").partition("| setting |")[2].partition("\n\n")[0]
    assert names <= set(re.findall(r"`([\w.]+)`", table))
    listed = {
        name for row in table.split("\n") for name in re.findall(r"`(.+?)`", row.split("|")[1])
    }
    assert listed <= names | Settings.model_fields.keys()
