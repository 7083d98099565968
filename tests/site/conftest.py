"""A real browser to open pages in."""

import os
import shutil

import pytest
from browsing import LAPTOP, settle
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")  # while Playwright is open, no other test can run an event loop
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        give_up = pytest.fail if os.environ.get("NOUGHTS_NO_SKIPS") else pytest.skip
        give_up("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from disk. Any test fails if the page logs anything or makes a request."""
    pages, complaints, requests = [], [], []

    def visit(html, address="", **options):
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html, "utf-8")
        page = browser.new_page(**{"reduced_motion": "reduce", **LAPTOP, **options})
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{path.as_uri()}#{address}")
        settle(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert complaints == []
    assert {url.partition("#")[0] for url in requests} <= {p.as_uri() for p in tmp_path.iterdir()}
