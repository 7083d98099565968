// Draws a game, and turns clicks and keys into squares. VIEW is of grid.js or text.js.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const within = (index, size) => Math.min(Math.max(index, 0), size - 1);

// The move that a press on a square means. Under gravity that is the one in its column.
function moveMeant(game, square) {
  if (isAgentsTurn(game)) return square === nextInReplay(game) ? square : undefined;
  return possibleMoves(game).find((move) => VIEW.order(move.square, square) === 0)?.square;
}

// What to show on a square: of the agent's choice that is in view, and of the visitor's next one.
function viewsOf(game) {
  const [options, slip, next] = [optionsInView(game), slipInView(game), nextInReplay(game)];
  const agent = (square) => {
    const option = options.find((option) => option.square === square);
    const isMarked = slip && (BOARD || slip.ply === plyInView(game));
    return {
      figure: option && optionText(option, options),
      rated: option?.rating !== undefined,
      chosen: option?.chance > 0,
      wrong: isMarked && slip.tried === square,
      right: isMarked && slip.right.includes(square),
    };
  };
  const visitor = (square) => ({ hinted: !isAgentsTurn(game) && next === square, free: moveMeant(game, square) !== undefined });
  return { agent, visitor };
}

function drawMove(tile, labels, view) {
  for (const flag of ["chosen", "lined", "hinted", "wrong", "right"]) {
    tile.classList.toggle(flag, Boolean(view[flag]));
  }
  tile.querySelector(".figure").textContent = view.figure ?? "";
  tile.setAttribute("aria-label", moveLabel(labels, view));
  if ("free" in view) tile.setAttribute("aria-disabled", !view.free);
}

function drawBoard(game) {
  VIEW.draw(game);
  byId("board").dataset.outcome = outcome(game) ?? "";
  byId("board").dataset.agent = game.agent.people ? "" : OTHER[game.seat];
}

function drawStatus(news, prompt) {
  byId("status").replaceChildren(element("span", {}, news), " ", element("strong", {}, prompt));
}

function drawScore(names, counts) {
  [...byId("score").children].forEach((entry, place) => {
    entry.querySelector("dt").textContent = names[place];
    entry.querySelector("dd").textContent = counts[place];
  });
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function listenToBoard(choose) {
  const listen = (kind, act) => byId("board").addEventListener(kind, (event) => {
    const button = event.target.closest("button");
    if (button) act(button, event);
  });
  listen("click", (button) => choose(VIEW.buttons().indexOf(button) + 1));
  listen("keydown", (button, event) => {
    if (!(event.key in ARROWS) || hasModifier(event)) return;
    event.preventDefault();
    VIEW.neighbour(button, ARROWS[event.key]).focus();
  });
  // The moves are one stop for the Tab key, at the one that last had the focus.
  listen("focusin", (button) => {
    for (const other of VIEW.buttons()) other.tabIndex = other === button ? 0 : -1;
  });
  // Digits play wherever the focus is, except in a list, which needs them to search.
  document.addEventListener("keydown", (event) => {
    const square = /^[1-9]$/.test(event.key) ? Number(event.key) : Infinity;
    if (square > (BOARD?.digits ?? 0) || hasModifier(event) || event.target.closest("select")) return;
    event.preventDefault();
    VIEW.buttons()[square - 1].focus();
    choose(square);
  });
}
