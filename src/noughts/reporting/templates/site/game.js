// A game's fields are the `agent`, the visitor's `seat`, the `squares` played, counted from 1, and
// the `replay` that is being shown, if any. An agent with no free `play` has only its replays.
// In a game of a user's own, a "square" is a move's place among those of its position.

const MARKS = { 1: "X", "-1": "O" };
const OTHER = { X: "O", O: "X" };
const FORFEIT = 0; // in place of a square
const LONGEST_RUN = 100; // of the agent's moves in a row, before it waits for "Next move"

function movesFrom(tree, position) {
  const moves = Array.from({ length: tree.moves[position] }, (_, place) => {
    const move = tree.first[position] + place;
    return { square: tree.square[move], chance: tree.chance?.[move], rating: tree.rating?.[move] };
  });
  const forfeit = tree.forfeit?.[position];
  return forfeit > 0 ? [...moves, { square: FORFEIT, chance: forfeit }] : moves;
}

const playByTree = (tree) => (squares) => {
  const path = [0];
  for (const square of squares) path.push(tree.child[tree.square.indexOf(square, tree.first[path.at(-1)])]);
  const position = path.pop();
  const moves = movesFrom(tree, position);
  return {
    moves,
    winner: moves.length ? null : (MARKS[tree.result[position]] ?? "draw"),
    turn: MARKS[tree.turn[position]],
    repeated: path.includes(position),
    text: tree.text?.[position],
    names: tree.menus?.[tree.menu[position]],
  };
};

// The position after so many plies: whose `turn` it is, the legal `moves`, and the `winner` once
// there are none, which is X, O or "draw". In a user's game it has a `text` and its moves' `names`.
function standing({ agent, squares }, plies = squares.length) {
  const isForfeit = squares[plies - 1] === FORFEIT;
  const position = (agent.play ?? agent.replayed)(squares.slice(0, plies - isForfeit));
  return isForfeit ? { ...position, moves: [], winner: OTHER[position.turn] } : position;
}

const moverAt = (game, ply) => standing(game, ply).turn;
const outcome = (game) => standing(game).winner ?? null;
const isAgentsPly = (game, ply) => !game.agent.people && moverAt(game, ply) !== game.seat;
const isAgentsTurn = (game) => !outcome(game) && isAgentsPly(game, game.squares.length);

// What may really be played: any legal square by a person, and by an agent only its own moves.
// Without free play, it is only the replay's next move.
function possibleMoves(game, plies = game.squares.length) {
  const next = isOnReplay(game, plies) ? game.replay.squares[plies] : undefined;
  if (!game.agent.play) return next === undefined ? [] : [{ square: next }];
  const { moves } = standing(game, plies);
  if (isAgentsPly(game, plies)) return moves.filter((move) => move.chance !== 0 || move.square === next);
  return moves.filter((move) => move.square !== FORFEIT);
}

const isPossible = (game, square) => possibleMoves(game).some((move) => move.square === square);
const withSquare = (game, square) => ({ ...game, squares: [...game.squares, square] });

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
  const slip = isOnReplay(game) && slipOf(game.replay);
  if (!slip) return null;
  const played = game.squares.length === slip.ply + 1;
  return played || game.squares.length === slip.ply ? { ...slip, played } : null;
}

// The ply whose options are shown: the agent's next, or its last unless a later move came since.
const plyInView = (game) => game.squares.length - (isAgentsTurn(game) ? 0 : 1);

function optionsInView(game) {
  const ply = plyInView(game);
  return game.agent.play && ply >= 0 && isAgentsPly(game, ply) ? standing(game, ply).moves : [];
}

function drawLots(moves) {
  let left = Math.random() * moves.reduce((sum, move) => sum + move.chance, 0);
  return (moves.find((move) => (left -= move.chance) < 0) ?? moves.at(-1)).square;
}

const owesReply = (game) => !waitsAt(game, game.squares.length) && possibleMoves(game).length > 0;

// With extra turns a reply is several moves. Those of a replay come one at a time.
function withReply(game, left = LONGEST_RUN) {
  if (!left || !owesReply(game)) return game;
  const next = nextInReplay(game);
  return withReply(withSquare(game, next ?? drawLots(possibleMoves(game))), next === undefined ? left - 1 : 0);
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
