// Reads what was packed into the page: an index at once, and an agent's details when it is chosen.

const byId = (id) => document.getElementById(id);
const PACKS = JSON.parse(byId("data").textContent);
const BOARD = PACKS.board;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

// Undoes the two kinds of running difference that tree.py writes.
function withLinks(tree) {
  const [first, latest] = [[0], Array(BOARD.rows * BOARD.columns + 1).fill(0)];
  for (const count of tree.moves) first.push(first.at(-1) + count);
  return { ...tree, first, child: tree.step.map((step, move) => (latest[tree.square[move]] += step)) };
}

async function loadAgents() {
  const agents = await unpack(PACKS.index);
  return new Map(agents.map((agent, place) => [agent.id, { ...agent, pack: PACKS.details[place] }]));
}

async function withDetails(agent) {
  const details = agent.pack ? await unpack(agent.pack) : { tree: null, mistakes: [], complete: false };
  return { ...agent, ...details, tree: details.tree && withLinks(details.tree) };
}
