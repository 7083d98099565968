"""What a person does to the page, and sees on it."""

from playwright.sync_api import expect


def screen(width, height, touch=True):
    return {"viewport": {"width": width, "height": height}, "has_touch": touch, "is_mobile": touch}


LAPTOP, PHONE, LANDSCAPE = screen(1366, 650, touch=False), screen(360, 640), screen(640, 360)
OFF_SCREEN = """() => {
  const box = (part) => part.getBoundingClientRect();
  const [width, game] = [document.documentElement.clientWidth, "#board, #status > *, .buttons > *"];
  const out = (part) => box(part).left < 0 || box(part).right > width + 0.5;
  const shown = (parts) => [...document.querySelectorAll(parts)].filter((p) => p.offsetParent);
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
    && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const stage = shown(`${game}, .above > *, #opponent, h1, .column > *, #replay`);
  return [
    ...shown(game).filter((part) => box(part).top < 0 || box(part).bottom > innerHeight + 0.5),
    ...shown("main *:not(.scroller *, #moves *, #options *)").filter(out),
    ...stage.filter((a) => stage.some((b) => a !== b && meet(box(a), box(b)))),
  ].map((part) => part.outerHTML.slice(0, 70));
}"""


def settle(page):
    page.wait_for_selector("#play:not([aria-busy])", timeout=60_000)


def choose(page, opponent):
    page.get_by_role("combobox", name="Your opponent").select_option(opponent)
    settle(page)


def take(page, *squares):
    for square in squares:
        page.locator(".square").nth(square - 1).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def board(page):
    return "".join(page.locator(".square").evaluate_all("s => s.map(b => b.dataset.mark || '.')"))


def board_after(squares, size=9):
    marks = {square: "XO"[ply % 2] for ply, square in enumerate(squares)}
    return "".join(marks.get(square, ".") for square in range(1, size + 1))


def flagged(page, flag):
    """The squares that have a class, counted from 1."""
    classes = page.locator(".square").evaluate_all("s => s.map(b => [...b.classList])")
    return [square for square, names in enumerate(classes, start=1) if flag in names]


def score(page):
    return [int(text) for text in page.locator("#score dd").all_text_contents()]


def says(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)


def finish_replay(page):
    while button(page, "Next move").is_enabled():
        button(page, "Next move").press("Enter")


def rig_draws(page, value):
    page.evaluate("value => { Math.random = () => value }", value)
