"""The page as a person uses it, in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from noughts.players.catalog import PLAYERS
from noughts.reading.names import load_agent
from noughts.reporting.figures import style
from noughts.support.wording import percent

from helpers import played, position, rows

pytestmark = pytest.mark.xdist_group("site")

UNTRAINED, BEATABLE, UNBEATABLE = "checkpoint:0", "checkpoint:60", "checkpoint:1000"
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def agent(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return load_agent


@pytest.fixture
def proofs(folder):
    table = rows(folder / "results/tables/checkpoints.csv")
    return {f"checkpoint:{row['episodes']}": row for row in table}


def choose(page, opponent, seat="X"):
    page.get_by_role("combobox", name="Your opponent").select_option(opponent)
    if opponent != "person":
        page.get_by_role("radio", name=seat, exact=True).check()


def take(page, *squares):
    for square in squares:
        page.get_by_role("button", name=f"Square {square},").click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def board(page):
    return "".join(page.locator(".square").evaluate_all("s => s.map(b => b.dataset.mark || '.')"))


def board_after(squares):
    marks = {square: "XO"[ply % 2] for ply, square in enumerate(squares)}
    return "".join(marks.get(square, ".") for square in range(1, 10))


def score(page):
    return [int(text) for text in page.locator("#score dd").all_inner_texts()]


def losing_line(proof, readers_seat):
    column = {"X": "losing_line_o", "O": "losing_line_x"}[readers_seat]
    return [int(square) for square in proof[column].split()]


def rig_next_draw(page, chosen, among):
    page.evaluate("u => { Math.random = () => u }", (among.index(chosen) + 0.5) / len(among))


@pytest.mark.parametrize("seat", ["X", "O"])
def test_show_me_steps_through_the_proofs_losing_line(page, proofs, seat):
    line = losing_line(proofs[BEATABLE], seat)
    choose(page, BEATABLE, seat)
    press(page, "Show me how to beat it")
    for ply in range("XO".index(seat), len(line), 2):
        assert board(page) == board_after(line[:ply])
        expect(page.locator(".hinted")).to_have_accessible_name(re.compile(f"^Square {line[ply]}"))
        page.keyboard.press("Enter")
    assert board(page) == board_after(line)
    expect(page.get_by_role("status")).to_contain_text("You win.")
    expect(page.get_by_role("button", name="New game")).to_be_focused()
    assert score(page) == [0, 0, 0]


def test_show_me_moves_the_reader_to_the_seat_that_can_win(page):
    choose(page, BEATABLE, "X")
    page.evaluate("() => { state.game.agent.losingLines.O = [] }")
    press(page, "Show me how to beat it")
    expect(page.get_by_role("radio", name="O", exact=True)).to_be_checked()
    expect(page.get_by_role("status")).to_contain_text("As O, take the")


def test_the_losing_line_also_wins_a_real_game(page, proofs, agent):
    line, opponent = losing_line(proofs[BEATABLE], "X"), agent(BEATABLE)
    choose(page, BEATABLE)
    for ply in range(1, len(line), 2):
        rig_next_draw(page, line[ply], among=played(opponent, board_after(line[:ply])))
        take(page, line[ply - 1])
    take(page, line[-1])
    assert board(page) == board_after(line)
    assert score(page) == [1, 0, 0]


def test_leaving_the_line_ends_the_hints_until_undo(page, proofs):
    line = losing_line(proofs[UNTRAINED], "X")
    choose(page, UNTRAINED)
    press(page, "Show me how to beat it")
    take(page, line[0] % 9 + 1)
    expect(page.get_by_role("status")).to_contain_text("You have left the line")
    expect(page.locator(".hinted")).to_have_count(0)
    press(page, "Undo")
    press(page, "Next move")
    assert board(page) == board_after(line[:2])


# Clicks from inside the page, since each of Playwright's own takes a frame or two.
PLAY_AT_RANDOM = """draws => {
  Math.random = () => draws.pop();
  for (let game = 0; game < 150; game++) {
    let free;
    while ((free = document.querySelectorAll(".square[aria-disabled=false]")).length) {
      free[Math.floor(Math.random() * free.length)].click();
    }
    document.getElementById("new-game").click();
  }
}"""


def test_nobody_beats_an_unbeatable_checkpoint(page):
    draws = np.random.default_rng(0).random(2000).tolist()
    for opponent in (UNTRAINED, UNBEATABLE):
        for seat in "XO":
            choose(page, opponent, seat)
            page.evaluate(PLAY_AT_RANDOM, draws)
        assert sum(score(page)) == 300
        assert (score(page)[0] == 0) == (opponent == UNBEATABLE)
    expect(page.locator("#verdict")).to_contain_text("Proved unbeatable")
    expect(page.get_by_role("button", name="Show me how to beat it")).to_have_count(0)


def test_every_move_and_rating_is_the_pipelines(page, agent, proofs):
    names = page.locator("option").evaluate_all("options => options.map(option => option.value)")
    assert names == [*proofs, *PLAYERS, "hunter:random", "person"]
    for name in names[:-1]:
        plays, hundredths = (
            np.array(text.split(","), dtype=int)
            for text in page.evaluate(
                "name => ['plays', 'hundredths'].map(key => state.data.agents[name][key].join())",
                name,
            )
        )
        expected = agent(name)
        assert (plays == (expected.policy > 0)).all(), name
        assert hundredths / 100 == pytest.approx(expected.ratings, abs=0.00501), name


def test_it_plays_each_tied_move_and_none_that_only_rounds_alike(page, agent):
    # The planner rates a corner 191/192 and the centre 95/96, and both show as 0.99.
    choose(page, "blind", "O")
    assert page.locator(".rating").all_inner_texts()[::2] == ["0.99"] * 5
    tied = played(agent("blind"), ".........")
    expect(page.locator(".best .number")).to_have_text(list(map(str, tied)))
    for square in tied:
        rig_next_draw(page, square, among=tied)
        press(page, "New game")
        assert board(page) == board_after([square])


def test_squares_show_and_say_its_ratings(page, agent, graph):
    choose(page, UNBEATABLE)
    take(page, 1)
    ratings = agent(UNBEATABLE).ratings[graph.moves(position(graph, "X........"))]
    taken, *shown = page.locator(".rating").all_inner_texts()
    assert taken == ""
    assert [float(text.replace("−", "-")) for text in shown] == pytest.approx(ratings, abs=0.00501)
    expect(page.locator(".square").nth(4)).to_have_accessible_name(
        f"Square 5, centre, O, it rated this {shown[3]}, its highest"
    )
    expect(page.get_by_role("status")).to_have_text(
        "You took the top left. It took the centre. Your move, as X."
    )


def test_a_dot_chooses_its_checkpoint_and_shows_its_figures(page, proofs, folder):
    odds = rows(folder / "results/tables/opponents.csv")
    for name, proof in proofs.items():
        page.locator(f"input[value='{name}']").click(force=True)  # the plot takes the click
        expect(page.locator("select")).to_have_value(name)
        figures = [f"{int(proof[column]):,}" for column in ("positions_known", "suboptimal")]
        expect(page.locator("#facts b")).to_have_text(figures)
        ours = [r for r in odds if (r["episodes"], r["seat"]) == (proof["episodes"], "both")]
        assert [line.split() for line in page.locator(".odds tbody tr").all_inner_texts()] == [
            [row["opponent"], *(percent(float(row[key])) for key in ("win", "draw", "loss"))]
            for row in ours
        ]
    page.locator("input.dot:checked").press("ArrowLeft")
    expect(page.locator("select")).to_have_value(BEATABLE)


def test_two_people_finish_games_and_keep_score(page):
    choose(page, "person")
    take(page, 1, 4, 2, 5, 9, 6)
    page.keyboard.press("3")  # too late
    assert board(page) == "XX.OOO..X"
    expect(page.get_by_role("status")).to_contain_text("O wins.")
    expect(page.locator(".wins .number")).to_have_text(["4", "5", "6"])
    assert score(page) == [0, 0, 1]

    press(page, "Undo")
    assert (board(page), score(page)) == ("XX.OO...X", [0, 0, 0])
    take(page, 3, 6, 8, 7)
    expect(page.get_by_role("status")).to_contain_text("A draw.")

    press(page, "New game")
    take(page, 1, 2, 3, 4, 7, 6, 9, 8, 5)  # two lines at once, on the last square
    expect(page.locator(".wins .number")).to_have_text(["1", "3", "5", "7", "9"])
    assert score(page) == [1, 1, 0]


def test_undo_takes_back_the_reply_but_not_the_agents_opening(page):
    choose(page, "cpu1", "O")
    take(page, 1)
    assert board(page).count("X") == 2
    press(page, "Undo")
    assert board(page) == "....X...."
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_game_by_keyboard_alone(page):
    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    keys("Tab", "Tab", "Tab", "End")  # past two terms, to the last opponent in the list
    keys("Tab", "Tab", "Tab")  # past a term and the curve, to the centre square
    keys("Enter", "Enter")
    expect(page.get_by_role("status")).to_have_text("The centre is taken. O to move.")
    keys("ArrowUp", "ArrowUp", "Space", "1", "3", "9")
    assert board(page) == "XOO.X...X"
    keys("Tab", "Tab", "Enter")
    assert (board(page), score(page)) == (".........", [1, 0, 0])


def test_terms_explain_themselves_on_hover_and_focus(page):
    tip, term = page.get_by_role("tooltip"), page.get_by_role("link", name="tied moves")
    for attend in (term.hover, term.focus):
        attend()
        expect(tip).to_have_text(page.locator("#tie").inner_text())
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()


def test_a_phone_fits_the_page_and_a_tapped_term(visit):
    page = visit(**PHONE)
    page.get_by_role("link", name="odds").tap()
    expect(page.get_by_role("tooltip")).to_have_text(page.locator("#odds").inner_text())
    expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=0.99)
    assert "#" not in page.url
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_the_learners_name_stays_text(page):
    expect(page.locator("footer")).to_contain_text("learner </script><b>$x,")


@pytest.mark.parametrize(("motion", "animation"), [("no-preference", "draw"), ("reduce", "none")])
def test_marks_move_only_for_those_who_want_motion(visit, motion, animation):
    page = visit(reduced_motion=motion)
    expect(page.locator(".square .X").first).to_have_css("animation-name", animation)


def test_colours_are_the_figures_and_follow_the_theme(page):
    def colour(name):
        return page.evaluate("n => getComputedStyle(document.body).getPropertyValue(n)", name)

    names = ["--x", "--o", "--win-colour", "--draw-colour", "--loss-colour"]
    figures = [style.X, style.O, style.WIN, style.DRAW, style.LOSS]
    assert [colour(name) for name in names] == [value.lower() for value in figures]
    assert colour("--paper") > colour("--ink")
    page.emulate_media(color_scheme="dark")
    assert colour("--paper") < colour("--ink")
