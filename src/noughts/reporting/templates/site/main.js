// The page's state, and what each control does to it.

const state = {
  data: null,
  opponent: null,
  game: null,
  results: [], // of earlier games. The one on the board joins them once it can't be undone.
};

// A game's column in the score, if it has ended. One that was shown to the reader doesn't count.
function resultsOf(game, opponent) {
  if (!outcome(game) || game.line) return [];
  const seat = game.agent ? game.seat : "X";
  return [{ opponent, column: [seat, "draw", OTHER[seat]].indexOf(outcome(game)) }];
}

function score({ results, game, opponent }) {
  const counts = [0, 0, 0];
  for (const result of [...results, ...resultsOf(game, opponent)]) {
    if (result.opponent === opponent) counts[result.column] += 1;
  }
  return counts;
}

function drawControls(game) {
  const guiding = nextOnLine(game) !== undefined;
  if (!guiding && document.activeElement === byId("next")) byId("new-game").focus();
  byId("next").hidden = !guiding;
  byId("undo").setAttribute("aria-disabled", !canUndo(game));
  byId("seats").hidden = byId("ratings-note").hidden = !game.agent;
  byId("seats").querySelector(`[value=${game.seat}]`).checked = true;
}

function show(game, news = latestMovesText(game)) {
  state.game = game;
  drawBoard(game);
  drawControls(game);
  drawStatus(news, promptText(game));
  drawScore(game.agent ? ["Won", "Drawn", "Lost"] : ["X won", "Drawn", "O won"], score(state));
}

function start({ opponent = state.opponent, seat = state.game.seat, line = null } = {}) {
  if (state.game) state.results.push(...resultsOf(state.game, state.opponent));
  state.opponent = opponent;
  show(newGame(state.data.graph, state.data.agents[opponent] ?? null, seat, line));
}

function chooseOpponent(opponent, seat = state.game.seat) {
  byId("opponent").value = opponent;
  checkDot(opponent);
  for (const part of byId(`card-${opponent}`).content.children) {
    byId(part.dataset.for).replaceChildren(...part.cloneNode(true).children);
  }
  byId("show-me")?.addEventListener("click", showLosingLine);
  start({ opponent, seat });
}

// The reader keeps their seat if they can win from it.
function showLosingLine() {
  const { agent, seat: wanted } = state.game;
  const seat = agent.losingLines[OTHER[wanted]].length > 0 ? wanted : OTHER[wanted];
  start({ seat, line: agent.losingLines[OTHER[seat]] });
  byId("next").focus({ preventScroll: true });
  byId("play").scrollIntoView({ block: "nearest" });
}

function play(square) {
  const move = moveTo(state.game, square);
  if (move !== undefined) show(withMove(state.game, move));
  else if (!outcome(state.game)) show(state.game, `The ${PLACES[square]} is taken.`);
}

function undo() {
  if (canUndo(state.game)) show(undone(state.game), "Move taken back.");
}

function listen() {
  listenToBoard(play);
  listenToCurve(chooseOpponent);
  byId("opponent").addEventListener("change", (event) => chooseOpponent(event.target.value));
  byId("seats").addEventListener("change", (event) => start({ seat: event.target.value }));
  byId("next").addEventListener("click", () => play(nextOnLine(state.game)));
  byId("undo").addEventListener("click", undo);
  byId("new-game").addEventListener("click", () => start());
  for (const link of document.querySelectorAll("[data-opponent]")) {
    link.addEventListener("click", () => chooseOpponent(link.dataset.opponent));
  }
}

async function main() {
  listenToTerms();
  state.data = await loadData();
  chooseOpponent(byId("opponent").value, "X");
  listen();
  byId("arena").removeAttribute("aria-busy");
}

main();
