// The list of an agent's mistakes. Each is a link to its position.

const BATCH = 12;

function mistakeItem(agent, place) {
  const replay = mistakeReplay(agent, place);
  const slip = slipOf(replay);
  const { kind, ply, right } = slip;
  const game = { agent, replay, seat: replay.seat, squares: replay.squares.slice(0, ply) };
  const title = element("b", {}, `${KINDS[kind]}, as ${OTHER[game.seat]}`);
  const better = right.length ? `; ${placeText(game, ply, ...right)} is right` : "";
  const text = element("span", {}, title, ` Move ${ply + 1}: ${slipMoveText(game, slip)}${better}.`);
  const picture = element("span", { className: "picture", ariaHidden: "true" }, ...VIEW.thumbnail(game, slip));
  return element("li", {}, element("a", { href: addressOf(game) }, picture, text));
}

function placesOfKind(agent, kind) {
  return [...agent.mistakes.keys()].filter((place) => !kind || agent.mistakes[place][0] === kind);
}

// Each batch doubles the list, so that the end of thousands is a few presses away.
function listMoreMistakes(agent) {
  const [list, places] = [byId("mistake-list"), placesOfKind(agent, byId("kind").value)];
  const next = places.slice(list.children.length, Math.max(BATCH, 2 * list.children.length));
  const items = next.map((place) => mistakeItem(agent, place));
  list.append(...items);
  const left = places.length - list.children.length;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
  return items;
}

function listMistakes(agent) {
  byId("mistake-list").replaceChildren();
  listMoreMistakes(agent);
}

function drawMistakes(agent) {
  const options = Object.entries({ "": "All", ...KINDS }).flatMap(([value, name]) => {
    const count = placesOfKind(agent, value).length;
    return count ? element("option", { value }, `${name} (${count.toLocaleString("en")} move${count === 1 ? "" : "s"}${agent.complete ? "" : " listed"})`) : [];
  });
  byId("kind").replaceChildren(...options);
  byId("kind").hidden = options.length < 3;
  byId("mistakes").hidden = !agent.faulty;
  byId("mistakes-cut").hidden = agent.complete;
  listMistakes(agent);
}

function listenToMistakes(currentAgent) {
  byId("kind").addEventListener("change", () => listMistakes(currentAgent()));
  byId("more").addEventListener("click", () => listMoreMistakes(currentAgent())[0].firstChild.focus());
}
