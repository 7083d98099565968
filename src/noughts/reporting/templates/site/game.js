// A game's fields are the `agent`, the visitor's `seat`, the `squares` played, counted from 1, and
// the `replay` that is being shown, if any. An agent with no free `play` has only its replays.

const MARKS = { 1: "X", "-1": "O" };
const OTHER = { X: "O", O: "X" };
const FORFEIT = 0; // in place of a square

const moverAt = (ply) => "XO"[ply % 2];

function movesFrom(tree, position) {
  const moves = Array.from({ length: tree.moves[position] }, (_, place) => {
    const move = tree.first[position] + place;
    const [square, child] = [tree.square[move], tree.child[move]];
    return { square, child, chance: tree.chance[move], rating: tree.rating?.[move] };
  });
  const forfeit = tree.forfeit[position];
  return forfeit > 0 ? [...moves, { square: FORFEIT, chance: forfeit }] : moves;
}

const playByTree = (tree) => (squares) => {
  let position = 0;
  for (const square of squares) {
    position = movesFrom(tree, position).find((move) => move.square === square).child;
  }
  const moves = movesFrom(tree, position);
  return { moves, winner: moves.length ? null : (MARKS[tree.result[position]] ?? "draw") };
};

// The moves on offer after so many plies, and the winner once there are none: X, O or "draw".
function standing({ agent, squares, replay }, plies = squares.length) {
  if (squares[plies - 1] === FORFEIT) return { moves: [], winner: moverAt(plies) };
  if (agent.play) return agent.play(squares.slice(0, plies));
  const next = replay?.squares.slice(plies, plies + 1) ?? [];
  return { moves: next.map((square) => ({ square })), winner: next.length ? null : replay?.winner };
}

const outcome = (game) => standing(game).winner ?? null;
const isAgentsPly = (game, ply) => !game.agent.people && moverAt(ply) !== game.seat;
const isAgentsTurn = (game) => isAgentsPly(game, game.squares.length);

// What may really be played: any legal square by a person, and by an agent only its own moves.
function possibleMoves(game, plies = game.squares.length) {
  const { moves } = standing(game, plies);
  if (isAgentsPly(game, plies)) return moves.filter((move) => move.chance !== 0);
  return moves.filter((move) => move.square !== FORFEIT);
}

const isPossible = (game, square) => possibleMoves(game).some((move) => move.square === square);
const withSquare = (game, square) => ({ ...game, squares: [...game.squares, square] });

function marksAfter(squares) {
  const marks = Array(BOARD.rows * BOARD.columns + 1).fill("");
  squares.forEach((square, ply) => (marks[square] = moverAt(ply)));
  return marks;
}

function completedLines(game) {
  const marks = marksAfter(game.squares);
  return BOARD.lines.filter((line) => line.every((s) => marks[s] && marks[s] === marks[line[0]]));
}

function isOnReplay({ replay, squares }, plies = squares.length) {
  return Boolean(replay) && squares.slice(0, plies).every((s, ply) => s === replay.squares[ply]);
}

const nextInReplay = (game) => (isOnReplay(game) ? game.replay.squares[game.squares.length] : undefined);

// Whether the visitor sets this ply off: their own move, or a mistake before which a replay pauses.
function waitsAt(game, ply) {
  return !isAgentsPly(game, ply) || (game.replay?.pause === ply && isOnReplay(game, ply));
}

const lastStep = (game) => game.squares.findLastIndex((_, ply) => waitsAt(game, ply));

// The replay's wrong move, while it is about to be played or has just been.
function slipInView(game) {
  const slip = isOnReplay(game) && game.replay.slip;
  if (!slip) return null;
  const played = game.squares.length === slip.ply + 1;
  return played || game.squares.length === slip.ply ? { ...slip, played } : null;
}

// What the agent chose from, or is about to, unless a later move has made that stale.
function optionsInView(game) {
  const ply = game.squares.length - (isAgentsTurn(game) && !outcome(game) ? 0 : 1);
  if (!game.agent.play || ply < 0 || !isAgentsPly(game, ply)) return [];
  return standing(game, ply).moves;
}

function drawLots(moves) {
  let left = Math.random() * moves.reduce((sum, move) => sum + move.chance, 0);
  return (moves.find((move) => (left -= move.chance) < 0) ?? moves.at(-1)).square;
}

function withReply(game) {
  if (waitsAt(game, game.squares.length) || !possibleMoves(game).length) return game;
  return withSquare(game, nextInReplay(game) ?? drawLots(possibleMoves(game)));
}

// The game after as many of these squares as could really be played.
function gameAfter(start, squares) {
  let game = { ...start, squares: [] };
  for (const square of squares) {
    if (!isPossible(game, square)) break;
    game = withSquare(game, square);
  }
  return game;
}
