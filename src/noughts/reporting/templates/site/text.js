// Shows a game of a user's own: a position as its class draws it, and a button for each move.

const buttonsOfMoves = () => [...byId("choices").children];

// The style sheet fits the text to its box by these two numbers.
function drawing(pre, text = "") {
  const lines = text.split("\n");
  pre.textContent = text;
  pre.style.setProperty("--lines", lines.length);
  pre.style.setProperty("--letters", Math.max(1, ...lines.map((line) => line.length)));
  pre.classList.toggle("one-line", lines.length === 1);
  return pre;
}

function moveTile(tag, name, view) {
  const tile = element(tag, { className: "move" }, element("span", {}, name), element("span", { className: "figure" }));
  drawMove(tile, [name], view);
  return tile;
}

// The moves of the next position are not those that the agent chose from, so those get a row.
function drawOptions(game, viewOf) {
  const slip = slipInView(game);
  const isPast = !isAgentsTurn(game) && (optionsInView(game).length || slip?.played);
  const tiles = (isPast ? standing(game, plyInView(game)).names : []).flatMap((name, place) => {
    const view = viewOf(place + 1);
    return view.figure || view.wrong || view.right ? moveTile("li", name, view) : [];
  });
  byId("options").replaceChildren(...tiles);
  byId("options").hidden = !tiles.length;
  const first = byId("options").querySelector(".wrong") ?? byId("options").querySelector(".chosen");
  byId("options").scrollLeft = first ? first.offsetLeft - byId("options").clientWidth / 2 : 0;
}

function drawPosition(game) {
  const [{ text, names = [], winner }, viewOf] = [standing(game), viewsOf(game)];
  const focused = buttonsOfMoves().indexOf(document.activeElement);
  const buttons = (winner ? [] : names).map((name, place) => {
    const view = { ...(isAgentsTurn(game) && viewOf.agent(place + 1)), ...viewOf.visitor(place + 1) };
    return Object.assign(moveTile("button", name, view), { type: "button", tabIndex: -1 });
  });
  drawing(byId("drawing"), text);
  drawOptions(game, viewOf.agent);
  byId("choices").replaceChildren(...buttons);
  const current = byId("choices").querySelector(".hinted, .wrong") ?? buttons[within(focused, buttons.length)];
  if (current) current.tabIndex = 0;
  if (current) byId("choices").scrollTop = current.offsetTop - byId("choices").clientHeight / 2;
  if (focused >= 0) (current ?? byId("new-game")).focus({ preventScroll: true });
}

function neighbour(button, [down, right]) {
  const buttons = buttonsOfMoves();
  return buttons[within(buttons.indexOf(button) + down + right, buttons.length)];
}

const VIEW = {
  draw: drawPosition,
  thumbnail: (game, slip) => [drawing(element("pre", {}), standing(game, slip.ply).text)],
  neighbour,
  buttons: buttonsOfMoves,
  nameOf: (position, square) => position.names[square - 1],
  quoted: (name) => `“${name}”`,
  order: (a, b) => a - b,
  unit: "",
  take: "play",
  took: "played",
  joint: " ",
  rules: "X moves first. Each button is a move.",
};
