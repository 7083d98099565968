// Reads the game and the agents that the pipeline wrote into the page.

async function decode(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Int16Array(await new Response(inflated).arrayBuffer());
}

async function mapValues(object, convert) {
  const entries = Object.entries(object).map(async ([key, value]) => [key, await convert(value)]);
  return Object.fromEntries(await Promise.all(entries));
}

async function withArrays({ arrays, ...rest }) {
  return { ...rest, ...(await mapValues(arrays, decode)) };
}

async function loadData() {
  const { game, agents } = JSON.parse(document.getElementById("data").textContent);
  return { graph: await withArrays(game), agents: await mapValues(agents, withArrays) };
}
