// The address holds the whole game, as in #opponent=random&seat=X&moves=5,1&show=loss.

function addressOf({ agent, seat, squares, replay }) {
  const parts = { opponent: agent.id, seat, moves: squares.join(), show: replay?.name, sort: currentSort() };
  const given = Object.entries(parts).filter(([, value]) => value);
  // Colons and commas are allowed in a fragment, and easier to read than their codes.
  return `#${new URLSearchParams(given)}`.replace(/%3A|%2C/g, decodeURIComponent);
}

const readAddress = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

// The wrong move of a replay, if it has one, from its row in games.py.
function slipOf({ slip }) {
  if (!slip) return null;
  const [kind, before, tried, right, cause] = slip;
  return { kind, ply: before.length, square: kind === "forfeit" ? FORFEIT : tried, tried, right, cause };
}

function mistakeReplay(agent, place) {
  const slip = agent.mistakes[place];
  const { ply, square } = slipOf({ slip });
  const squares = [...slip[1], square];
  return { name: `mistake-${place + 1}`, seat: OTHER[moverAt({ agent, squares }, ply)], squares, slip, pause: ply };
}

// A replay that the address names. Without free play, it is the losing game or nothing.
function replayAt(agent, { show, seat }) {
  const place = Number(show?.match(/^mistake-(\d+)$/)?.[1]) - 1;
  if (agent.mistakes[place]) return mistakeReplay(agent, place);
  if (show !== "loss" && agent.play) return null;
  return agent.losses.find((loss) => loss.seat === seat) ?? agent.losses[0] ?? null;
}

// The game at an address, and whether all of the address could be followed.
function gameAt(agent, asked) {
  const replay = replayAt(agent, asked);
  const seat = replay?.seat ?? (agent.seats.includes(asked.seat) ? asked.seat : agent.seats[0]);
  const squares = asked.moves?.split(",").map((text) => Number(text || NaN)) ?? [];
  const game = gameAfter({ agent, seat, replay }, squares);
  const whole = game.squares.length === squares.length && (asked.opponent ?? agent.id) === agent.id;
  return { game: asked.moves && whole && isOnReplay(game) ? game : withReply(game), whole };
}
