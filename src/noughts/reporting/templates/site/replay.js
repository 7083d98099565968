// A replay's list of moves, with the fatal one marked and explained.

function causeText({ slip, unmarked }) {
  if (!slip) return unmarked;
  const [deed, result] = {
    forfeit: ["is a forfeit", "That loses at once."],
    blunder: ["is fatal", "After it you can force a win."],
    missed_win: ["gives up a forced win", "After it you can hold a draw."],
    slow_win: ["puts off a win", "It could win at once."],
  }[slip.kind];
  return `Move ${slip.ply + 1} ${deed}${slip.cause ? `: it ${slip.cause}` : ""}. ${result}`;
}

function moveButton(replay, ply) {
  const [square, isSlip] = [replay.squares[ply], replay.slip?.ply === ply];
  const where = square === FORFEIT ? "no legal move" : placeText(square);
  const button = element("button", { type: "button", value: ply + 1 }, element("small", {}, `${ply + 1}. `));
  button.append(`${moverAt(ply)}${square === FORFEIT ? "–" : numberOf(square)}${isSlip ? "?" : ""}`);
  button.className = isSlip ? "slip" : "";
  button.ariaLabel = `Move ${ply + 1}: ${moverAt(ply)}, ${where}${isSlip ? `, the ${slipName(replay.slip)}` : ""}`;
  return element("li", {}, button);
}

const slipName = ({ kind }) => (kind === "blunder" || kind === "forfeit" ? "fatal move" : "wrong move");

function listMoves(replay) {
  byId("moves").replaceChildren(...replay.squares.map((_, ply) => moveButton(replay, ply)));
  byId("cause").textContent = causeText(replay);
  byId("jump").hidden = !replay.slip;
  byId("jump").textContent = replay.slip ? capital(slipName(replay.slip)) : "";
}

function drawReplay(game, before) {
  byId("replay").hidden = !game.replay;
  if (!game.replay) return;
  if (game.replay !== before?.replay) listMoves(game.replay);
  const [list, buttons] = [byId("moves"), [...byId("moves").querySelectorAll("button")]];
  const current = isOnReplay(game) ? buttons[game.squares.length - 1] : undefined;
  for (const button of buttons) button.ariaCurrent = button === current ? "step" : null;
  const shown = current ?? buttons[0];
  list.scrollLeft = shown.offsetLeft - (list.clientWidth - shown.offsetWidth) / 2;
}

// `goTo` takes the number of the replay's moves to show.
function listenToReplay(goTo, currentReplay) {
  byId("jump").addEventListener("click", () => goTo(currentReplay().slip.ply + 1));
  byId("moves").addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button) goTo(Number(button.value));
  });
}
