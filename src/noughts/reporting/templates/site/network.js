// An n-tuple agent, as docs/reference/n-tuple.md defines it. Its weights lie beside the page.

const UNIT_WEIGHT = 2 ** 14;
const PLANES = 6;
const arrived = new Map(); // by digest
const networks = new Map(); // by digest: the promise of each, so that a file is fetched once

// A file of weights calls this.
function receiveWeights(digest, packed) {
  arrived.set(digest, packed);
}

const arrayOf = async (kind, text) => new kind(await inflate(text).arrayBuffer());

async function byPosition({ mover, other, values }, kind) {
  const [movers, others] = [await arrayOf(BigUint64Array, mover), await arrayOf(BigUint64Array, other)];
  return { movers, others, values: await arrayOf(kind, values) };
}

// Null if the file is missing, or is from another run.
function loadNetwork(network) {
  if (!networks.has(network.digest)) networks.set(network.digest, fetchNetwork(network));
  return networks.get(network.digest);
}

async function fetchNetwork({ file, digest }) {
  await new Promise((done) => {
    document.head.append(element("script", { src: `${file}?${digest}`, onload: done, onerror: done }));
  });
  const packed = arrived.get(digest);
  if (!packed) {
    networks.delete(digest); // the next choice of it tries again
    return null;
  }
  return {
    ...packed,
    codes: await arrayOf(Uint32Array, packed.codes),
    weights: await arrayOf(Int16Array, packed.weights),
    table: await byPosition(packed.table, Int32Array),
    corrections: await byPosition(packed.corrections, BigUint64Array),
  };
}

const isBefore = ([a, b], [c, d]) => a < c || (a === c && b < d);

function lookUp({ movers, others, values }, [mover, other]) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore([movers[middle], others[middle]], [mover, other])) low = middle + 1;
    else high = middle;
  }
  return movers[low] === mover && others[low] === other ? values[low] : undefined;
}

function leastImage({ images }, { mover, other }) {
  const moved = (image, set) => union(indicesIn(set).map((index) => BITS[image[index]]));
  const pairs = images.map((image) => [moved(image, mover), moved(image, other)]);
  return pairs.reduce((least, pair) => (isBefore(pair, least) ? pair : least));
}

function planesOf(position) {
  const { mover, other, moverThreats, otherThreats } = position;
  const legal = legalMoves(position);
  if (indicesIn(mover | other).length % 2) return [other, mover, legal, otherThreats, moverThreats, 1n];
  return [mover, other, legal, moverThreats, otherThreats, 0n];
}

function sumOfWeights({ codes, weights, images }, position) {
  const planes = planesOf(position).map(indicesIn);
  const tuples = codes.length / (PLANES * SIZE);
  const size = weights.length / tuples;
  let total = 0;
  for (const image of images) {
    const seen = planes.flatMap((indices, plane) => indices.map((index) => plane * SIZE + image[index]));
    for (let tuple = 0; tuple < tuples; tuple++) {
      let hash = 0;
      for (const place of seen) hash += codes[tuple * PLANES * SIZE + place];
      total += weights[tuple * size + (hash % size)];
    }
  }
  return total;
}

// For the side that has just moved.
function valueOf(network, position) {
  const total = lookUp(network.table, leastImage(network, position)) ?? sumOfWeights(network, position);
  return total / Math.sqrt(UNIT_WEIGHT * UNIT_WEIGHT + total * total);
}

function ratedMoves(network, position) {
  const atOnce = winningMoves(position);
  const sound = atOnce ? legalMoves(position) : soundMoves(position);
  const wins = atOnce || (isSingle(sound) ? 0n : quickestWins(position, network.lookahead));
  return indicesIn(legalMoves(position)).map((index) => {
    const bonus = wins & BITS[index] ? 2 : sound & BITS[index] ? 0 : -2;
    return { square: index + 1, rating: valueOf(network, afterMove(position, index)) + bonus };
  });
}

function networkMoves(network, position, isCorrected) {
  const moves = ratedMoves(network, position);
  const best = Math.max(...moves.map((move) => move.rating));
  const correction = isCorrected && lookUp(network.corrections, [position.mover, position.other]);
  const played = moves.filter((move) => (correction ? correction & BITS[move.square - 1] : move.rating === best));
  return moves.map((move) => ({ ...move, chance: played.includes(move) ? 1 / played.length : 0 }));
}

async function playByNetwork(weights) {
  const network = await loadNetwork(weights);
  return network && playByRules((position) => networkMoves(network, position, weights.corrected));
}
