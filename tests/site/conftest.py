"""One page, built by the real pipeline, and a real browser to open it in."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import noughts

SETTINGS = {
    "seed": 5,
    "learner": "</script><b>$x",
    "learners": {"</script><b>$x": {"method": "bounds", "afterstates": True, "symmetry": True}},
    "checkpoints": [0, 60, 1000],
    "episodes": 1000,
    "opponents": ["random", "cpu2"],
}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "config.yaml").write_text(json.dumps(SETTINGS))
    done = noughts("run", "site", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        give_up = pytest.fail if os.environ.get("NOUGHTS_NO_SKIPS") else pytest.skip
        give_up("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, folder):
    """Opens the page from disk. Any test fails if the page logs an error or makes a request."""
    address = (folder / "results/site/index.html").as_uri()
    pages, errors, requests = [], [], []

    def visit(**options):
        page = browser.new_page(**{"reduced_motion": "reduce", **options})
        pages.append(page)
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        expect(page.locator("#arena")).not_to_have_attribute("aria-busy", "true", timeout=60_000)
        return page

    yield visit
    for page in pages:
        page.close()
    assert errors == []
    assert set(requests) == {address}


@pytest.fixture
def page(visit):
    return visit()
