"""Each kind of page in Firefox, on a laptop and a phone, in light and dark."""

import os
from pathlib import Path

import pytest
from browsing import OFF_SCREEN
from pages import PAGES

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


class Tab:
    """A page in a frame, since Firefox's window can't be as narrow as a phone."""

    def __init__(self, firefox, page, size, folder):
        self.firefox, frame = firefox, folder / "frame.html"
        frame.write_text(
            f'<!doctype html><body style="margin: 0"><iframe src="{page.as_uri()}" '
            f'style="border: 0" width="{size[0]}" height="{size[1]}"></iframe>'
        )
        firefox.switch_to_frame()
        firefox.set_window_rect(width=1400, height=900)
        firefox.navigate(frame.as_uri())
        firefox.switch_to_frame(0)
        firefox.timeout.implicit = 60
        self.find("#play:not([aria-busy])")

    def find(self, selector):
        return self.firefox.find_element("css selector", selector)

    def press(self, selector):
        self.find(selector).click()
        self.find("#play:not([aria-busy])")

    def value(self, expression):
        return self.firefox.execute_script(f"return {expression}", sandbox=None)

    def assert_fits(self):
        self.value("revealGame()")
        assert self.value(f"({OFF_SCREEN})()") == []


@pytest.mark.parametrize("size", [(1366, 650), (360, 640)], ids=str)
@pytest.mark.parametrize("kind", [*PAGES, "connect4"])
def test_a_game_and_a_replay(firefox, request, tmp_path, kind, size):
    if kind in PAGES:
        page = tmp_path / "page.html"
        page.write_text(PAGES[kind](), "utf-8")
    else:
        page = request.getfixturevalue("connect_four") / "results/site/index.html"
    tab = Tab(firefox, page, size, tmp_path)
    assert tab.value("[innerWidth, innerHeight]") == list(size)
    is_dark = tab.value("matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark == (request.node.callspec.params["firefox"] == "dark")

    marks = "document.querySelectorAll('[data-mark=X], [data-mark=O]').length"
    before = tab.value(marks)
    tab.press(".square[aria-disabled=false]")
    assert tab.value(marks) == before + 2
    tab.assert_fits()

    tab.press("#show-me")
    tab.press("#moves li:last-child button")
    assert "You win" in tab.find("#status").text
    tab.assert_fits()
    if tab.find("#jump").is_displayed():
        tab.press("#jump")
        assert "is fatal" in tab.find("#cause").text
        assert tab.find("#moves [aria-current]").text.endswith("?")
    if folder := os.environ.get("NOUGHTS_SCREENSHOTS"):
        firefox.switch_to_frame()
        picture = firefox.screenshot(tab.find("iframe"), format="binary")
        Path(folder, f"{kind}-{size[0]}-{'dark' if is_dark else 'light'}.png").write_bytes(picture)
