"""The Python examples of each page run, in order, in an empty folder.

A block is exempt if the line before it is an HTML comment that starts with `not run`.
"""

import re

import pytest

from helpers import ROOT, rows

BLOCK = re.compile(r"(<!-- *not run.*-->\s*)?^( *)```python\n((?s:.*?))^ *```", re.M)


def examples(text):
    """Each block's code, padded so that a traceback gives its line in the page."""
    return [
        "\n" * text.count("\n", 0, block.start(3)) + re.sub(f"(?m)^{block[2]}", "", block[3])
        for block in BLOCK.finditer(text)
        if not block[1]
    ]


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for code in examples(page.read_text("utf-8")):
        exec(compile(code, str(page), "exec"), names)


def test_examples_are_found():
    page = "```python\na\n```\n<!-- not run -->\n\n```python\nb\n```\n  ```python\n  c\n  ```\n"
    assert [code.split("\n", 1)[1].strip("\n") for code in examples(page)] == ["a", "c"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_column_is_documented():
    page = (ROOT / "docs/reference/tables.md").read_text("utf-8")
    for table in (ROOT / "results/tables").glob("*.csv"):
        for name in (table.name, *rows(table)[0]):
            assert f"`{re.sub('_(low|high)$', '', name)}" in page, f"{table.name}: {name}"
