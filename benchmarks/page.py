"""How quickly a large board's page answers: `./run python benchmarks/page.py FOLDER`.

FOLDER is a run's `site`. It needs Chromium, and the packages that `./run pytest` installs. A move
is timed from the visitor's press until the reply is on the page.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

GAMES = 100
PLAY = """async ([opponent, games]) => {
  history.pushState = history.replaceState = () => {}; // a browser allows only so many a second
  let began = performance.now();
  await start({ opponent });
  const [loading, moves] = [performance.now() - began, []];
  for (let game = 0; game < games; game++) {
    await start({ seat: "XO"[game % 2] });
    while (!outcome(state.game)) {
      // A visitor who wins and blocks keeps the game going into its costlier positions.
      const now = state.game.squares.reduce((at, square) => afterMove(at, square - 1), START);
      const free = indicesIn(winningMoves(now) || soundMoves(now) || legalMoves(now));
      began = performance.now();
      SQUARES[free[Math.floor(Math.random() * free.length)] + 1].click();
      document.body.offsetHeight; // lays the page out
      moves.push(performance.now() - began);
    }
  }
  return [loading, moves];
}"""


def main(folder):
    print("| checkpoint | file | loading | moves | median | slowest |\n|---|--:|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{(folder / 'index.html').as_uri()}#opponent=person")
        page.wait_for_selector("#play:not([aria-busy])")
        for agent in page.evaluate("[...state.agents.values()].filter((one) => one.network)"):
            loading, moves = page.evaluate(PLAY, [agent["id"], GAMES])
            megabytes = (folder / agent["network"]["file"]).stat().st_size / 1e6
            print(
                f"| {agent['id']} | {megabytes:.1f} MB | {loading:.0f} ms | {len(moves)} "
                f"| {np.median(moves):.1f} ms | {max(moves):.0f} ms |"
            )


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "weights-last.js").is_file():
        sys.exit("error: give the `site` folder of an n-tuple run on a large board.")
    main(Path(sys.argv[1]).resolve())
