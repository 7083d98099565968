// The page's state, and what each control does to it.

const state = {
  agents: null,
  game: null,
  round: null, // names the game in the browser's history, so that Back can't score it twice
  results: new Map(), // by round: the opponent, and a column of the score
  request: 0, // counts addresses, so that one that is slow to open can't replace a later one
};

function score({ results, game, round }) {
  const counts = [0, 0, 0];
  for (const [from, { opponent, column }] of results) {
    if (opponent === game.agent.id && (from !== round || outcome(game))) counts[column] += 1;
  }
  return counts;
}

function keepScore(game) {
  if (!outcome(game) || game.replay) return;
  const seat = game.agent.people ? "X" : game.seat;
  const column = [seat, "draw", OTHER[seat]].indexOf(outcome(game));
  state.results.set(state.round, { opponent: game.agent.id, column });
}

function drawControls(game) {
  const { agent, replay } = game;
  const seats = agent.tree ? agent.seats : agent.losses.map((loss) => loss.seat);
  for (const radio of byId("seats").querySelectorAll("input")) {
    radio.checked = radio.value === game.seat;
    radio.disabled = !radio.checked && !seats.includes(radio.value);
  }
  byId("seats").hidden = agent.people;
  byId("score").hidden = Boolean(replay) || !agent.tree;
  byId("mode").hidden = !replay && Boolean(agent.tree);
  byId("mode").textContent = agent.tree ? "Replay, not scored" : "No free play";
  // A button that has nothing left to do stays where it is, so that one press too many is harmless.
  byId("show-me").hidden = Boolean(replay) || !agent.losses.length;
  byId("next").hidden = !replay;
  byId("next").ariaDisabled = nextInReplay(game) === undefined;
  byId("undo").ariaDisabled = lastStep(game) < 0;
  byId("new-game").ariaDisabled = !agent.tree && !replay;
  byId("new-game").textContent = agent.tree ? "New game" : "Restart";
}

function drawAgent(agent) {
  if (byId("opponent")) byId("opponent").value = agent.id;
  byId("card").innerHTML = agent.card; // escaped when the page was made, like the rest of it
  byId("no-play").hidden = Boolean(agent.tree) || Boolean(agent.error);
  byId("ratings-note").hidden = !agent.tree?.rating;
  byId("chances-note").hidden = !agent.tree || agent.people || Boolean(agent.tree.rating);
  checkDot(agent.id);
  markRow(agent.id);
  drawMistakes(agent);
}

function show(game, { news = newsText(game), replace = false } = {}) {
  if (game.agent !== state.game?.agent) drawAgent(game.agent);
  state.game = game;
  drawBoard(game);
  drawControls(game);
  drawStatus(news, promptText(game));
  drawScore(game.agent.people ? ["X won", "Drawn", "O won"] : ["Won", "Drawn", "Lost"], score(state));
  const same = replace || addressOf(game) === location.hash;
  history[same ? "replaceState" : "pushState"]({ round: state.round }, "", addressOf(game));
}

async function open(asked, { round = crypto.getRandomValues(new Uint32Array(2)).join(), replace } = {}) {
  const request = ++state.request;
  const wanted = state.agents.get(asked.opponent) ?? state.agents.get(PACKS.opening);
  byId("play").ariaBusy = true;
  const agent = wanted.id === state.game?.agent.id ? state.game.agent : await withDetails(wanted);
  if (request !== state.request) return;
  const { game, whole } = gameAt(agent, asked);
  const seatBefore = replace ? game.seat : state.game.seat;
  state.round = round;
  if (!asked.moves) keepScore(game); // an agent may forfeit its opening
  show(game, { replace, news: whole ? openingText(game, seatBefore) : BROKEN_LINK });
  byId("play").ariaBusy = null;
}

const openAddress = () => open(readAddress(location.hash), { round: history.state?.round, replace: true });
const start = (changes) => open({ opponent: state.game.agent.id, seat: state.game.seat, ...changes });

async function follow(changes) {
  await start(changes);
  revealGame();
  const target = state.game.replay ? byId("next") : byId("board").querySelector("[tabindex='0']");
  target.focus({ preventScroll: true });
}

function play(square) {
  const game = withReply(withSquare(state.game, square));
  keepScore(game);
  show(game);
}

function press(square) {
  const [game, move] = [state.game, moveMeant(state.game, square)];
  if (move !== undefined) return play(move);
  if (outcome(game) || isAgentsTurn(game)) return;
  const refusal = `${capital(placeText(square))} is ${BOARD.gravity ? "full" : "taken"}.`;
  show(game, { news: game.agent.tree ? refusal : "Free play isn’t on this page." });
}

function undo() {
  const game = state.game;
  state.results.delete(state.round);
  show({ ...game, squares: game.squares.slice(0, lastStep(game)) });
}

function restart() {
  const { agent, replay } = state.game;
  start(agent.tree ? {} : { show: replay.name });
}

function listen() {
  const buttons = {
    "show-me": () => follow({ show: "loss" }),
    next: () => play(nextInReplay(state.game)),
    undo,
    "new-game": restart,
  };
  for (const [id, act] of Object.entries(buttons)) {
    byId(id).addEventListener("click", () => byId(id).ariaDisabled !== "true" && act());
  }
  byId("opponent")?.addEventListener("change", (event) => start({ opponent: event.target.value }));
  byId("seats").addEventListener("change", (event) => start({ seat: event.target.value }));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#opponent='], [data-address]");
    if (!link || hasModifier(event) || event.shiftKey) return;
    event.preventDefault();
    follow(readAddress(link.hash ?? link.dataset.address));
  });
  addEventListener("popstate", openAddress);
  listenToBoard(press);
  listenToCurve((opponent) => start({ opponent }), revealGame);
  listenToMistakes(() => state.game.agent);
}

async function main() {
  ignoreStrayPresses();
  listenToTerms();
  listenToTable();
  state.agents = await loadAgents();
  await openAddress();
  listen();
}

main();
