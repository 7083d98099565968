"""A real browser to open pages in."""

import os
import re
import shutil
from pathlib import Path

import pytest
from browsing import LAPTOP, settle
from playwright.sync_api import expect, sync_playwright

from helpers import needs, noughts

expect.set_options(timeout=20_000)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        give_up = pytest.fail if os.environ.get("NOUGHTS_NO_SKIPS") else pytest.skip
        give_up(f"needs {names[0]} on PATH")
    return found


@pytest.fixture(scope="session")
def connect_four(tmp_path_factory):
    """The folder of a short run on Connect Four."""
    folder = tmp_path_factory.mktemp("connect4")
    limits = "limits={compiled_questions: 1e5, nodes: 1e6, games: 10}"
    settings = "board=connect4", "episodes=3000", "checkpoints=[0, 300, 1000, 1500]", limits
    done = noughts(
        "run", "site", "--config", *settings, "opponents=[random]", "learner=n-tuple", cwd=folder
    )
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module", params=["light", "dark"])
def firefox(request, tmp_path_factory):
    """Playwright can't drive Debian's build, so Mozilla's own driver does."""
    needs("marionette_driver")
    from marionette_driver.marionette import Marionette

    dark = {"layout.css.prefers-color-scheme.content-override": int(request.param == "light")}
    browser = Marionette(
        bin=program("firefox-esr", "firefox"),
        headless=True,
        prefs=dark | {"ui.prefersReducedMotion": 1},
        gecko_log=str(tmp_path_factory.mktemp("firefox") / "log"),
        port=0,
    )
    browser.start_session()
    yield browser
    browser.quit(in_app=False, clean=True)
    browser.cleanup()


@pytest.fixture(scope="module")  # while Playwright is open, no other test can run an event loop
def browser():
    chromium = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from disk. Any test fails if the page logs anything or makes a request."""
    pages, complaints, requests = [], [], []

    def visit(html, address="", script="", **options):
        path = tmp_path / f"{len(pages)}.html"
        if isinstance(html, Path):  # a folder, with whatever lies beside its page
            path = shutil.copytree(html, tmp_path / "site", dirs_exist_ok=True) / "index.html"
        else:
            path.write_text(html, "utf-8")
        page = browser.new_page(**{"reduced_motion": "reduce", **LAPTOP, **options})
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        if script:  # it runs before the page's own, and may keep the page from settling
            page.add_init_script(script)
        page.goto(f"{path.as_uri()}#{address}")
        if not script:
            settle(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert complaints == []
    assert {re.split("[#?]", url)[0] for url in requests} <= {
        p.as_uri() for p in tmp_path.rglob("*")
    }
