// Reads what was packed into the page: an index at once, and an agent's details when it is chosen.

const byId = (id) => document.getElementById(id);
const PACKS = JSON.parse(byId("data").textContent);
const BOARD = PACKS.board;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

const unpack = (text) => inflate(text).json();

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
  const isRated = Boolean(details.tree?.rating || agent.network);
  return { ...agent, ...details, isRated, play: await freePlay(agent, details.tree) };
}

// A function from the squares played to the moves on offer and the winner, or null.
async function freePlay(agent, tree) {
  if (tree) return playByTree(withLinks(tree));
  if (agent.people) return playByRules();
  const network = agent.network && (await loadNetwork(agent.network));
  return network ? playByRules((position) => networkMoves(network, position, agent.network.corrected)) : null;
}
